"""Words that mean something in a cell or in a column's name."""

import re

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv")
# In lower case. `NA` and `None` are gaps only among numbers and dates: elsewhere they may be a region or a dose.
GAPS = frozenset({"", "?", "n/a", "nan", "null", "<na>", "nat", "\\n", *_SPREADSHEET_ERRORS})
GAPS_AMONG_NUMBERS = GAPS | {"na", "n.a.", "none", "-", "--", "\u2013", "\u2014", "."}

NUMBER_LIKE = re.compile(r"[+-]?[0-9.,]*[0-9](?:[eE][+-]?[0-9]+)?")
# Marks that cannot be separating thousands.
DECIMAL_POINT = re.compile(r"[+-]?(?![1-9][0-9]{0,2}\.[0-9]{3}$)[0-9]*\.[0-9]+")
DECIMAL_COMMA = re.compile(r"[+-]?(?![1-9][0-9]{0,2},[0-9]{3}$)[0-9]+,[0-9]+")
TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean)( ?\(.*\))?:?", re.IGNORECASE)

_ENTITIES = "subject|patient|customer|client|user|account|member|person|participant|household|employee|student|device"
_ID = re.compile(rf"(.* )?(id|uuid|guid)|id .*|.*#|({_ENTITIES}) ?(id|key|code|no|nr|num|number)?")
_SERIAL = re.compile(r"(.* )?(no|nr|num|number|key|index|idx|row|rownames|serial|record)|unnamed \d+")


def fold(name: str) -> str:
    """Equal for names that differ only in letter case or spacing."""
    return " ".join(name.split()).casefold()


def name_words(name: str) -> str:
    """`customerID` and `customer_id` both give `customer id`."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|[^\w#]|_", " ", name))


def names_an_id(name: str) -> bool:
    return bool(_ID.fullmatch(name_words(name)))


def names_a_serial(name: str) -> bool:
    """Weaker than `names_an_id`: `room number` may be either a count or a label."""
    return names_an_id(name) or bool(_SERIAL.fullmatch(name_words(name)))
