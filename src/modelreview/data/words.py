"""Words that mean something in a cell or in a column's name."""

import re

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv")
# In lower case. `NA` and `None` are gaps only among numbers and dates: elsewhere they may be a region or a dose.
GAPS = frozenset({"", "?", "n/a", "nan", "null", "<na>", "\\n", *_SPREADSHEET_ERRORS})
GAPS_AMONG_NUMBERS = GAPS | {"na", "n.a.", "none", "nat", "-nan", "-", "--", "\u2013", "\u2014", "."}

NUMBER_LIKE = re.compile(r"[+-]?[0-9.,]*[0-9](?:[eE][+-]?[0-9]+)?")
# Numbers whose mark cannot be separating thousands.
SURE_DECIMALS = {
    ".": re.compile(r"[+-]?(?![1-9][0-9]{0,2}\.[0-9]{3}$)([0-9]*|[0-9,]+,[0-9]{3})\.[0-9]+(e[+-]?[0-9]+)?"),
    ",": re.compile(r"[+-]?(?![1-9][0-9]{0,2},[0-9]{3}$)([0-9]+|[0-9.]+\.[0-9]{3}),[0-9]+(e[+-]?[0-9]+)?"),
}
TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean)( ?\(.*\))?:?", re.IGNORECASE)

_PEOPLE = "subject|patient|participant|respondent|customer|cust|client|user|person|speaker|borrower"
_ENTITIES = f"{_PEOPLE}|individual|account|member|household|family|employee|student|device|policy|session"
_ENTITY = re.compile(rf"(.* )?({_ENTITIES}) ?(id|uuid|key|code|ref|no|nr|nbr|num|number|#)|{_PEOPLE}|id|uuid|guid")
_ID = re.compile(r"(.* )?(id|uuid|guid)|id .*|.*#")
_SERIAL = re.compile(r"(.* )?(no|nr|nbr|num|number|key|code|ref|index|idx|row|rownames|serial|record)|unnamed \d+")
_KINDS = "type|kind|category|class|status|level|grade|region|country|state|city|zone|product|plan|segment|channel|code"
_KIND = re.compile(rf"\b({_KINDS})\b")
_MEASURES = (
    "age|year|month|week|day|hour|minute|second|time|rank|size|count|amount|price|cost|income|salary|score|weight|"
    "height|length|area|distance|duration|dose|value|timestamp|epoch|balance|temperature"
)
_MEASURE = re.compile(rf"\b({_MEASURES})s?\b")
_DATE = re.compile(r"\b(date|day|dt|dob|born|time|timestamp|start|end|due|since|until|[a-z]{3,}ed)\b|.* (at|on)$")
_REMARK = re.compile(r"\b(comment|note|remark|description|text|message|review)s?\b")


def fold(name: str) -> str:
    """Equal for names that differ only in letter case or spacing."""
    return " ".join(name.split()).casefold()


def name_words(name: str) -> str:
    """`customerID` and `customer_id` both give `customer id`."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|[^\w#]|_", " ", name))


def is_numbered_name(name: str) -> bool:
    """As the columns of a file without a header are called."""
    return bool(re.fullmatch(r"column_[0-9]+", name))


def names_an_entity(name: str) -> bool:
    """Someone or something that several rows can be about, such as `patient` or `account_no`."""
    return bool(_ENTITY.fullmatch(name_words(name)))


def names_an_id(name: str) -> bool:
    """Not `region_id` and the like, which number the values of a category."""
    words = name_words(name)
    return names_an_entity(name) or bool(_ID.fullmatch(words) and not _KIND.search(words))


def names_a_serial(name: str) -> bool:
    """Weaker than `names_an_id`: `room number` may be either a count or a label."""
    return bool(_ID.fullmatch(name_words(name)) or _SERIAL.fullmatch(name_words(name)))


def names_a_measure(name: str) -> bool:
    return bool(_MEASURE.search(name_words(name)))


def names_remarks(name: str) -> bool:
    return bool(_REMARK.search(name_words(name)))


def names_a_date(name: str) -> bool:
    return bool(_DATE.search(name_words(name)))
