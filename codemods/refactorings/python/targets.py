"""What kind of Python declaration a [symbols] rule names."""

from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.symbols import Symbol, SymbolKind


def is_member_rule(model: PythonModel, rule: Rule) -> bool:
    """Return whether `rule` renames or bans a member within its class, which another rule may rename."""
    if rule.kind is not RuleKind.SYMBOLS or rule.names_parameter or rule.old.count(".") < 2:
        return False
    if rule.new is None or rule.new.rpartition(".")[0] == rule.old.rpartition(".")[0]:
        return any(map(_may_be_class, _resolve_containers(model, rule.old)))
    if rule.merge or not rule.move or rule.new.count(".") < 2:
        return False
    is_project_member = any(container.kind is SymbolKind.CLASS for container in _resolve_containers(model, rule.old))
    if not (is_project_member and model.resolve_qualified_name(tuple(rule.old.split(".")))):
        return False
    # The new class does not exist yet. In a package that does not exist yet, it looks like a dependency's.
    return all(
        container.kind is SymbolKind.EXTERNAL and _may_be_class(container)
        for container in _resolve_containers(model, rule.new)
    )


def _resolve_containers(model: PythonModel, name: str) -> Symbols:
    return model.resolve_qualified_name(tuple(name.split(".")[:-1]))


def _may_be_class(symbol: Symbol) -> bool:
    if symbol.kind is SymbolKind.EXTERNAL:
        # A dependency is not analysed, so only the naming convention distinguishes its classes from its modules.
        return symbol.name[-1][:1].isupper() and not symbol.name[-1].isupper()
    return symbol.kind is SymbolKind.CLASS
