"""Columns that are about particular people, told by their values and, as a hint, by their names."""

import re

import polars as pl

from modelreview.data.words import name_words

MOST_NAMED_CATEGORIES = 50
_JUDGED = 2_000  # values

_SURE = {
    "e-mail addresses": r"[^@\s]+@[^@\s]+\.\pL{2,}",
    "street addresses": (
        r"(?i)\d\w?,? (\S+ ){1,4}(street|st|road|rd|avenue|ave|lane|ln|drive|way|boulevard|blvd|court|close|place)\b|"
        r"^\d+\w?,? (rue|avenue|via|calle) |(stra(ß|ss)e|str\.|weg|platz|straat|gatan|vej) ?\d"
    ),
    "phone numbers": r"^(\+\d[\d ().-]{7,}\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|0\d{1,4}[ /-]\d{3,4}[ -]?\d{3,4})$",
    "personal numbers": r"^(\d{3}-\d\d-\d{4}|[A-Z]{2}\d\d( ?[A-Z\d]{4}){3,7} ?[A-Z\d]{0,3}|(\d{4}[ -]){3}\d{4})$",
    "network addresses": r"^(\d{1,3}\.){3}\d{1,3}$",
    "people's names": r"(^|, )(Mr|Mrs|Ms|Miss|Dr|Prof|Herr|Frau|Mme)\.? \p{Lu}",
}
_NAME_WORD = r"(\p{Lu}[\pL\pM'\u2019-]*\.?\d*)"
_FULL_NAME = rf"^{_NAME_WORD},?( (van|von|de[nrl]?|d[aiu]|dos|la|le|bin|al|{_NAME_WORD})){{0,2}} {_NAME_WORD}$"
_WORDS = r"^[\pL\pM ,._'-]{3,}(\d{1,4})?$"

_ROLES = (
    "customer|client|patient|person|user|employee|member|student|applicant|borrower|holder|owner|contact|agent|"
    "officer|manager|advis[eo]r|broker|underwriter|analyst|reviewer|assignee|author|doctor|physician|surgeon|nurse|"
    "clinician|teacher|driver|rep|salesperson|handler|operator|staff|passenger|player|guest|tenant|beneficiary"
)
_HEADS_PEOPLE = re.compile(rf"(.* )?({_ROLES})|.* by|name|who")
_HEADS = {
    "people's names": re.compile(
        rf"(.* )?(({_ROLES}|full|first|last|given|family|middle|maiden|sur|fore|nick|vor|nach) ?name|login)"
    ),
    "addresses": re.compile(r"(.* )?(address|addr|street)( line)?( ?\d)?"),
    "contact details": re.compile(r"(.* )?(e ?mail|(tele)?phone|mobile|ssn|iban|passport)( (no|number))?"),
}
_HEADS_THINGS = re.compile(
    r"\b(city|town|state|country|county|region|district|area|neighbou?rhood|borough|location|branch|store|site|"
    r"station|port|airport|origin|destination|product|item|brand|model|make|plan|type|class|category|segment|group|"
    r"status|level|grade|job|title|occupation|role|education|department|team|industry|sector|company|school|"
    r"hospital|species|breed|genre|colou?r|channel|method|purpose|reason|race|ethnicity|diagnosis)\b"
)


def heads_personal_data(name: str) -> bool:
    return any(pattern.fullmatch(name_words(name)) for pattern in (_HEADS_PEOPLE, *_HEADS.values()))


def personal_data(name: str, column: pl.Series) -> str | None:
    """What the column holds, such as "e-mail addresses", if that is personal."""
    words = name_words(name)
    headed = next((kind for kind, pattern in _HEADS.items() if pattern.fullmatch(words)), None)
    if not isinstance(column.dtype, pl.Enum):
        is_long = headed and column.dtype.is_numeric() and (column.drop_nulls().head(_JUDGED) >= 1e6).any()
        return headed if is_long else None
    values = column.dtype.categories.gather_every(len(column.dtype.categories) // _JUDGED + 1)

    def share(pattern: str) -> float:
        return int(values.str.contains(pattern).sum()) / max(len(values), 1)

    may_match = any(re.search(r"[@ ]|(\d\D*){4}", value) for value in values)  # the patterns are slow to compile
    if may_match and (kind := next((kind for kind, pattern in _SURE.items() if share(pattern) >= 0.25), None)):
        return kind
    if headed and len(values) > 3:  # fewer say whether there is one, or of which kind
        return headed
    spelt = [word for value in values for word in value.lower().split()]
    if _HEADS_PEOPLE.fullmatch(words):
        are_kinds = len(values) <= 6 and 2 * spelt.count(words) > len(values)  # such as First Owner
        is_named = (share(_FULL_NAME) >= 0.5 and not are_kinds) or (len(values) >= 8 and share(_WORDS) >= 0.8)
    else:
        is_varied = len(values) >= 5 and len(spelt) > len(values) and len(set(spelt)) > min(len(values), 6)
        is_named = is_varied and not _HEADS_THINGS.search(words) and share(_FULL_NAME) >= 0.8  # not North East
    return "people's names" if is_named else None


def is_private(name: str, column: pl.Series) -> bool:
    if column.dtype == pl.String:
        return True
    is_varied = isinstance(column.dtype, pl.Enum) and len(column.dtype.categories) > MOST_NAMED_CATEGORIES
    return is_varied or personal_data(name, column) is not None
