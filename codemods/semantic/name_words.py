"""How likely an identifier is to coincide with an ordinary word, or with a name in a library that is not installed."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_COMMON_API_WORDS = frozenset(
    """
    add all and api app append apply arg args argument array as async at attr attribute attributes auth axis base batch
    begin body bool buffer build by bytes cache call callback can cast check child children class clear client close
    code col column columns command commit config connect connection content context convert copy count counts cpu
    create csv current cursor data dataframe date datetime db debug decode default delete description device dict dim
    dir directory drop dtype dump duplicates element elements empty enable encode end engine entry env error errors
    event excel exception execute exists fetch field fields file filename files fill filter find first fit flush for
    form format frame from full function get grad graph group handle handler has hash head header headers hook host
    html id ids image in index info init input inputs insert instance int is item items iter join json key keys label
    labels last layer len length level like line lines list load local lock log logger loop make many map mask max mean
    message meta metadata method min mode model module modules name named names new next no node nodes num number numpy
    object objects of on one open option options or order out output outputs page pandas param parameter parameters
    params parent parquet parse path pop port post predict process property put query queue raise raw read records
    register remove rename render replace request requires reset resource response result results root row rows run
    save scalar schema select send server session set shape should size socket sort source split sql start state status
    step stop str stream string sum table tag target task template tensor text time timeout timestamp title to token
    tokens total train transform tree tuple type types unique update uri url use user valid validate value values var
    variable version view wait weight weights with write xml yaml zero
    """.split()
)


def split_words(name: str) -> list[str]:
    """Return the lowercase words of the identifier `name`, without its digits."""
    return [word.lower() for word in _WORD.findall(name)]


def is_distinctive_name(name: str) -> bool:
    """Return whether `name` has several words, so that text which contains it means the identifier."""
    return len(split_words(name)) > 1


def is_generic_name(name: str) -> bool:
    """Return whether an arbitrary library may well have a public member `name`, as with `merge` or `to_dict`."""
    if name.startswith("_"):
        return False
    return not is_distinctive_name(name) or is_common_api_name(name)


def is_common_api_name(name: str) -> bool:
    """Return whether the public `name` consists of words that most libraries use, as `to_dict` does."""
    return not name.startswith("_") and _COMMON_API_WORDS.issuperset(split_words(name))
