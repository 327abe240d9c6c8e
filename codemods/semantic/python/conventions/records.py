"""Classes whose constructor is generated from their fields: dataclasses, attrs, named tuples, pydantic, TypedDict."""

import ast

from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.conventions.expressions import (
    create_attribute_usage,
    create_instances,
    get_library_name,
    resolve_library_name,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind, Values
from codemods.semantic.python.usages import AttributeUsage, Usage
from codemods.syntax.python.definitions import Definition
from codemods.syntax.python.nodes import get_argument
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope

ATTRS_DECORATORS = frozenset(
    f"attr.{name}" for name in ("s", "attrs", "attributes", "define", "frozen", "mutable", "dataclass")
)
_DECORATORS = ATTRS_DECORATORS | {"dataclasses.dataclass", "pydantic.dataclasses.dataclass"}
_BASES = frozenset({"typing.NamedTuple", "typing.TypedDict", "msgspec.Struct", "sqlmodel.SQLModel"})
_BASE_PACKAGES = ("pydantic.", "pydantic_settings.")
_COPY_FUNCTIONS = frozenset(
    {"dataclasses.replace", "copy.replace", "attr.evolve", "attr.assoc", "msgspec.structs.replace"}
)


def explain_field_keyword(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `Record(name=value)`, `replace(record, name=value)` and `record._replace(name=value)`."""
    call = site.get_ancestor(1)
    return find_field_keyword_usage(model, site.scope, call, site.name) if isinstance(call, ast.Call) else None


def find_field_keyword_usage(model: PythonModel, scope: Scope, call: ast.Call, name: str) -> AttributeUsage | None:
    """Return the record whose field `name` the keyword `name` of `call` sets."""
    usage = _find_constructor_usage(model, scope, call, name)
    receivers = usage.receivers if usage else None
    return None if any(find_private_field(model, value.symbol, name) for value in receivers or ()) else usage


def evaluate_constructed_records(model: PythonModel, scope: Scope, call: ast.Call, keyword: str) -> Values:
    """Return the records whose generated constructor receives `keyword` from `call`, if they are known."""
    usage = _find_constructor_usage(model, scope, call, keyword)
    return usage.receivers if usage else None


def find_private_field(model: PythonModel, class_symbol: Symbol, keyword: str) -> Symbol | None:
    """Return the attrs field `_keyword` that the constructor of `class_symbol` sets from `keyword`."""
    member = model.classes.find_member(class_symbol, f"_{keyword}") if class_symbol.kind is SymbolKind.CLASS else None
    return member if member and has_stripped_keyword(model, member) else None


def has_stripped_keyword(model: PythonModel, member: Symbol) -> bool:
    """Return whether attrs gives the field `member` a keyword without its leading underscore."""
    class_symbol, name = get_declaring_class(member), member.name[-1]
    if not (name.startswith("_") and is_attrs_class(model, class_symbol)):
        return False
    values = (definition.value for _, definition in model.names.find_definitions(member))
    has_alias = any(get_argument(value, None, "alias") for value in values if isinstance(value, ast.Call))
    return not has_alias and requires_public_name(model, class_symbol, name)


def _find_constructor_usage(model: PythonModel, scope: Scope, call: ast.Call, name: str) -> AttributeUsage | None:
    if isinstance(call.func, ast.Attribute) and call.func.attr in ("_replace", "__replace__"):
        return create_attribute_usage(model, scope, call.func.value)
    if call.args and resolve_library_name(model, scope, call.func) in _COPY_FUNCTIONS:
        return create_attribute_usage(model, scope, call.args[0])
    is_initializer = isinstance(call.func, ast.Attribute) and call.func.attr in ("__init__", "__new__")
    callee = call.func.value if is_initializer and isinstance(call.func, ast.Attribute) else call.func
    if call.args and resolve_library_name(model, scope, callee) == "functools.partial":
        callee = call.args[0]
    classes = _evaluate_classes(model, scope, callee)
    if classes and all(
        (is_initializer or value.kind is ValueKind.OBJECT)
        and is_field_parameter(model, value.symbol, name, skip_own=value.kind is ValueKind.SUPER)
        for value in classes
    ):
        return AttributeUsage(create_instances(classes))
    return None


def is_field_parameter(model: PythonModel, class_symbol: Symbol, name: str, *, skip_own: bool = False) -> bool:
    """Return whether the keyword `name` of the constructor of `class_symbol` initializes the field of that name."""
    if class_symbol.kind is not SymbolKind.CLASS:
        return False
    for ancestor in model.classes.get_ancestors(class_symbol)[1 if skip_own else 0 :]:
        if _has_explicit_parameter(model, ancestor, name):
            return False
        if _disables_initializer(model, ancestor):
            continue
        if is_record_class(model, ancestor) or _has_generated_constructor(model, ancestor, name):
            return True
    return False


def is_record_class(model: PythonModel, class_symbol: Symbol) -> bool:
    """Return whether a decorator or an ancestor generates the constructor of the project's `class_symbol`."""
    if class_symbol.kind is not SymbolKind.CLASS:
        return False
    if list_class_decorators(model, class_symbol) & _DECORATORS:
        return True
    return any(name in _BASES or name.startswith(_BASE_PACKAGES) for name in list_external_bases(model, class_symbol))


def is_typed_dict(model: PythonModel, class_symbol: Symbol) -> bool:
    """Return whether `class_symbol` is a `TypedDict`."""
    return "typing.TypedDict" in list_external_bases(model, class_symbol)


def is_enum_class(model: PythonModel, class_symbol: Symbol) -> bool:
    """Return whether `class_symbol` is an enumeration."""
    return any(name.startswith("enum.") for name in list_external_bases(model, class_symbol))


def is_attrs_class(model: PythonModel, class_symbol: Symbol) -> bool:
    """Return whether attrs decorates `class_symbol`."""
    return bool(list_class_decorators(model, class_symbol) & ATTRS_DECORATORS)


def requires_public_name(model: PythonModel, class_symbol: Symbol, name: str) -> bool:
    """Return whether the member `name` is a field that cannot keep its role with a leading underscore."""
    definitions = _list_body_definitions(model, class_symbol, name)
    is_annotated = any(definition.annotation for definition in definitions)
    if is_attrs_class(model, class_symbol):
        # attrs removes the underscore from the parameter of `__init__`, which then differs from the field.
        return is_annotated or any(isinstance(definition.value, ast.Call) for definition in definitions)
    bases = list_external_bases(model, class_symbol)
    return is_annotated and any(base.startswith(("typing.NamedTuple", "pydantic.")) for base in bases)


def derives_value_from_name(model: PythonModel, class_symbol: Symbol, name: str) -> bool:
    """Return whether the value of the member `name` may be derived from that name, as `auto()` in a `StrEnum` is."""
    definitions = _list_body_definitions(model, class_symbol, name)
    is_call_result = any(isinstance(definition.value, ast.Call) for definition in definitions)
    if not is_call_result:
        return False
    has_generator = model.classes.find_member(class_symbol, "_generate_next_value_") is not None
    return has_generator or "enum.StrEnum" in list_external_bases(model, class_symbol)


def list_class_decorators(model: PythonModel, class_symbol: Symbol) -> set[str]:
    """Return the canonical names of the decorators of `class_symbol`."""
    return {
        resolve_library_name(model, scope.parent, decorator.func if isinstance(decorator, ast.Call) else decorator)
        for scope in model.names.find_scopes(class_symbol)
        for decorator in getattr(scope.node, "decorator_list", ())
        if scope.parent
    }


def list_external_bases(model: PythonModel, class_symbol: Symbol) -> list[str]:
    """Return the canonical names of the ancestors of `class_symbol` that the project does not define."""
    ancestors = model.classes.get_ancestors(class_symbol) if class_symbol.kind is SymbolKind.CLASS else ()
    return [get_library_name(model, ancestor) for ancestor in ancestors if ancestor.kind is SymbolKind.EXTERNAL]


def _evaluate_classes(model: PythonModel, scope: Scope, node: ast.expr) -> Values:
    match node:
        case ast.Attribute(value=instance, attr="__class__") | ast.Call(func=ast.Name(id="type"), args=[instance]):
            instances = model.evaluate_node(scope, instance)
            return instances and frozenset(Value(value.symbol) for value in instances)
    return model.evaluate_node(scope, node)


def _has_generated_constructor(model: PythonModel, class_symbol: Symbol, name: str) -> bool:
    """Return whether only a decorator of the class can make it accept its annotated field `name` as a keyword."""
    if class_symbol.kind is not SymbolKind.CLASS or not list_class_decorators(model, class_symbol):
        return False
    if list_external_bases(model, class_symbol) or model.classes.find_member(class_symbol, "__init__"):
        return False
    field = model.classes.find_member(class_symbol, name)
    return field is not None and any(definition.annotation for _, definition in model.names.find_definitions(field))


def _disables_initializer(model: PythonModel, class_symbol: Symbol) -> bool:
    """Return whether a decorator of the class has `init=False`, and the class inherits `__init__`."""
    has_option = any(
        keyword.arg == "init" and isinstance(keyword.value, ast.Constant) and not keyword.value.value
        for scope in model.names.find_scopes(class_symbol)
        for decorator in getattr(scope.node, "decorator_list", ())
        for keyword in getattr(decorator, "keywords", ())
    )
    return has_option and model.classes.find_own_member(class_symbol, "__init__") is None


def _has_explicit_parameter(model: PythonModel, class_symbol: Symbol, name: str) -> bool:
    constructors = (class_symbol._replace(name=(*class_symbol.name, method)) for method in ("__init__", "__new__"))
    return any(scope.get_definitions(name) for symbol in constructors for scope in model.names.find_scopes(symbol))


def _list_body_definitions(model: PythonModel, class_symbol: Symbol, name: str) -> list[Definition]:
    return [definition for scope in model.names.find_scopes(class_symbol) for definition in scope.get_definitions(name)]
