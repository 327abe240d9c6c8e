"""The form `function(parameter)`, with which a [symbols] rule names a parameter of a Python function."""

from typing import NamedTuple


class ParameterName(NamedTuple):
    """The two parts of `function(parameter)`."""

    function: str
    """The qualified name of the function, or of the class for its constructor."""
    parameter: str


def parse_parameter_name(name: str) -> ParameterName | None:
    """Return the parts of `name`, or None unless it has the form `function(parameter)`."""
    function, separator, parameter = name.partition("(")
    if not separator or not parameter.endswith(")"):
        return None
    return ParameterName(function, parameter.removesuffix(")"))
