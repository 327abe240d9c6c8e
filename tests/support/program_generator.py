"""Generate small, valid Python programs in which a few names occur in many scopes and roles."""

from enum import Enum, auto
from itertools import count
from textwrap import indent
from typing import NamedTuple

NAMES = ("alpha", "beta", "gamma", "delta", "row_count", "byte_size", "max_depth", "unit_cost")
CLASS_NAMES = ("Reader", "Writer", "BaseNode", "LeafNode", "CacheMixin")
MODULE_NAMES = ("first", "second", "third")


class TargetKind(Enum):
    TOP_LEVEL = auto()
    MEMBER = auto()
    PARAMETER = auto()


class MemberKind(Enum):
    METHOD = auto()
    STATIC_METHOD = auto()
    CLASS_METHOD = auto()
    PROPERTY = auto()
    CLASS_ATTRIBUTE = auto()
    INSTANCE_ATTRIBUTE = auto()


class Variable(NamedTuple):
    """An integer."""


class Function(NamedTuple):
    parameters: tuple


class Class(NamedTuple):
    members: frozenset
    ancestors: frozenset
    """Identifiers of the class and its ancestors."""


class Module(NamedTuple):
    scope: dict


METHOD_DECORATORS = {
    MemberKind.METHOD: "",
    MemberKind.STATIC_METHOD: "@staticmethod\n",
    MemberKind.CLASS_METHOD: "@classmethod\n",
    MemberKind.PROPERTY: "@property\n",
}
CALLABLE_KINDS = (MemberKind.METHOD, MemberKind.STATIC_METHOD, MemberKind.CLASS_METHOD)


def format_block(header, statements):
    return header + "\n" + indent("\n".join(statements), "    ")


def iter_references(scope):
    """Yield each expression that names an entity of `scope` or of a module in it, with that entity."""
    for name, entity in scope.items():
        if isinstance(entity, Module):
            yield from ((f"{name}.{reference}", member) for reference, member in iter_references(entity.scope))
        else:
            yield name, entity


class ProgramGenerator:
    """Builds `files`, whose main.py prints integers, and `targets`, the qualified names that they declare.

    A scope maps each visible name to its entity. Members of one name have one kind and signature, so any two can
    override each other, and a member uses only members that precede it in `NAMES`, so every call terminates.
    """

    def __init__(self, random):
        self.random = random
        self.files = {}
        self.targets = {kind: [] for kind in TargetKind}
        self._serial_numbers = count(1)
        self._member_kinds = {name: random.choice([MemberKind.METHOD, *MemberKind]) for name in NAMES}
        self._member_parameters = {name: self._choose_parameters() for name in NAMES}
        self._modules = {}
        for module_name in MODULE_NAMES:
            self._generate_module(module_name)
        self._generate_entry_points()

    def _choose_parameters(self):
        return tuple(self.random.sample(NAMES, self.random.randint(1, 2)))

    def _generate_module(self, module_name):
        scope = {}
        statements = [self._generate_import(source_name, scope) for source_name in self._modules]
        unused_names = [name for name in (*NAMES, *CLASS_NAMES) if name not in scope]
        names = self.random.sample(unused_names, min(6, len(unused_names)))
        for name in names:
            qualified_name = f"pkg.{module_name}.{name}"
            self.targets[TargetKind.TOP_LEVEL].append(qualified_name)
            if name in CLASS_NAMES:
                generate_definition = self._generate_class
            else:
                generate_definition = self.random.choice(
                    [self._generate_variable, self._generate_function, self._generate_function, self._generate_wrapper]
                )
            statement, scope[name] = generate_definition(name, qualified_name, scope)
            statements.append(statement)
        self.files[f"pkg/{module_name}.py"] = "\n".join(statements) + "\n"
        self._modules[module_name] = Module(scope)

    def _generate_import(self, module_name, scope):
        """Return an import from `module_name`, and add what it binds to `scope`."""
        module = self._modules[module_name]
        source = self.random.choice([f"pkg.{module_name}", f".{module_name}"])
        name = self.random.choice(list(module.scope))
        alias = self.random.choice(CLASS_NAMES if name in CLASS_NAMES else NAMES)
        options = [
            (f"from . import {module_name}", {module_name: module}),
            (f"import pkg.{module_name} as {module_name}_module", {f"{module_name}_module": module}),
            (f"from {source} import {name}", {name: module.scope[name]}),
            (f"from {source} import {name} as {alias}", {alias: module.scope[name]}),
            (f"from {source} import *", module.scope),
        ]
        valid_options = [option for option in options if scope.keys().isdisjoint(option[1])]
        statement, bindings = self.random.choice(valid_options)
        scope.update(bindings)
        return statement

    def _generate_entry_points(self):
        exports = {}
        imports = []
        for module_name, module in self._modules.items():
            name = self.random.choice(list(module.scope))
            if name not in exports and not isinstance(module.scope[name], Module):
                exports[name] = module.scope[name]
                imports.append(f"from .{module_name} import {name}\n")
        if self.random.random() < 0.5:
            imports.append(f"__all__ = {list(exports)}\n")
        self.files["pkg/__init__.py"] = "".join(imports)
        scope = {"pkg": Module(exports), **self._modules}
        statements = ["import pkg", f"from pkg import {', '.join(MODULE_NAMES)}"]
        for reference, entity in iter_references(scope):
            if reference.count(".") > 1:
                continue
            if isinstance(entity, Class):
                statements += [
                    f"print({self._use_member(f'{reference}()', name, {})})" for name in sorted(entity.members)
                ]
            else:
                statements.append(f"print({self._use_entity(reference, entity, {})})")
        self.files["main.py"] = "\n".join(statements) + "\n"

    def _generate_variable(self, name, qualified_name, scope):
        return f"{name} = {self._generate_expression(scope)}", Variable()

    def _generate_function(self, name, qualified_name, scope):
        parameters = self._choose_parameters()
        self.targets[TargetKind.PARAMETER] += [f"{qualified_name}({parameter})" for parameter in parameters]
        header = f"def {name}({self._format_parameters(parameters, scope)}):"
        return format_block(header, self._generate_body(parameters, scope)), Function(parameters)

    def _generate_wrapper(self, name, qualified_name, scope):
        functions = [pair for pair in iter_references(scope) if isinstance(pair[1], Function)]
        if not functions:
            return self._generate_function(name, qualified_name, scope)
        reference, function = self.random.choice(functions)
        return f"def {name}(*args, **kwargs):\n    return {reference}(*args, **kwargs) + 1", function

    def _format_parameters(self, parameters, scope):
        return ", ".join(f"{parameter}={self._generate_operand(scope)}" for parameter in parameters)

    def _generate_body(self, parameters, outer_scope, extra_terms=()):
        """Return statements that bind a local name, which may shadow an outer one, and return an integer."""
        local_name = self.random.choice([name for name in NAMES if name not in parameters])
        scope = outer_scope | dict.fromkeys(parameters, Variable())
        scope.pop(local_name, None)
        value = self._generate_expression(scope)
        closure_parameter = self.random.choice(NAMES)
        closure_value = self._generate_expression(scope | {closure_parameter: Variable()}, depth=1)
        options = [
            (f"{local_name} = {value}", Variable()),
            (f"for {local_name} in [{value}]:\n    pass", Variable()),
            (f"def {local_name}({closure_parameter}=0):\n    return {closure_value}", Function((closure_parameter,))),
            (
                f"{local_name} = 0\ndef update():\n    nonlocal {local_name}\n    {local_name} += {value}\nupdate()",
                Variable(),
            ),
        ]
        statement, scope[local_name] = self.random.choice(options)
        terms = [
            *parameters,
            self._use_entity(local_name, scope[local_name], {}),
            self._generate_expression(scope),
            *extra_terms,
        ]
        return [statement, "return " + " + ".join(f"{weight} * {term}" for weight, term in enumerate(terms, 2))]

    def _generate_class(self, name, qualified_name, scope):
        classes = [pair for pair in iter_references(scope) if isinstance(pair[1], Class)]
        base_references, inherited_members, ancestors = [], frozenset(), frozenset({next(self._serial_numbers)})
        for reference, base in self.random.sample(classes, min(len(classes), self.random.randint(0, 2))):
            if ancestors.isdisjoint(base.ancestors):
                base_references.append(reference)
                inherited_members |= base.members
                ancestors |= base.ancestors
        own_members = self.random.sample(NAMES, 3)
        entity = Class(inherited_members | set(own_members), ancestors)
        class_scope = dict(scope)
        statements, initializers = [], []
        for member in own_members:
            self.targets[TargetKind.MEMBER].append(f"{qualified_name}.{member}")
            kind = self._member_kinds[member]
            if kind is MemberKind.INSTANCE_ATTRIBUTE:
                initializers.append(f"self.{member} = {self._generate_operand(scope)}")
            elif kind is MemberKind.CLASS_ATTRIBUTE:
                statements.append(f"{member} = {self._generate_operand(class_scope)} + 1")
                class_scope[member] = Variable()
            else:
                is_override = member in inherited_members
                statements.append(self._generate_method(member, entity, is_override, scope, class_scope))
                class_scope.pop(member, None)
            if kind in CALLABLE_KINDS:
                parameters = self._member_parameters[member]
                self.targets[TargetKind.PARAMETER] += [f"{qualified_name}.{member}({name})" for name in parameters]
        statements.append(format_block("def __init__(self):", ["super().__init__()", *initializers]))
        return format_block(f"class {name}({', '.join(base_references)}):", statements), entity

    def _generate_method(self, name, owner, is_override, scope, class_scope):
        kind = self._member_kinds[name]
        parameters = self._member_parameters[name] if kind in CALLABLE_KINDS else ()
        receivers = {MemberKind.STATIC_METHOD: [], MemberKind.CLASS_METHOD: ["cls"]}.get(kind, ["self"])
        terms = []
        earlier_members = sorted(owner.members.intersection(NAMES[: NAMES.index(name)]))
        if receivers == ["self"] and earlier_members:
            terms.append(self._use_member("self", self.random.choice(earlier_members), {}))
        if receivers and is_override:
            terms.append(self._use_member("super()", name, {}))
        signature = ", ".join([*receivers, self._format_parameters(parameters, class_scope)]).removesuffix(", ")
        header = f"{METHOD_DECORATORS[kind]}def {name}({signature}):"
        return format_block(header, self._generate_body(parameters, scope, terms))

    def _generate_operand(self, scope):
        variables = [reference for reference, entity in iter_references(scope) if isinstance(entity, Variable)]
        return self.random.choice([*variables, str(next(self._serial_numbers))])

    def _generate_expression(self, scope, depth=2):
        references = list(iter_references(scope))
        if not (depth and references):
            return self._generate_operand(scope)
        if self.random.random() < 0.7:
            return self._use_entity(*self.random.choice(references), scope)
        name = self.random.choice(NAMES)
        inner = self._generate_expression(scope | {name: Variable()}, depth - 1)
        outer = self._generate_expression(scope, depth - 1)
        return self.random.choice(
            [f"sum([{inner} + {name} for {name} in [{outer}]])", f"(lambda {name}: {inner} + {name})({outer})"]
        )

    def _use_entity(self, reference, entity, scope):
        if isinstance(entity, Function):
            return f"{reference}({self._generate_arguments(entity.parameters, scope)})"
        if isinstance(entity, Variable):
            return reference
        member = self.random.choice(sorted(entity.members))
        if self.random.random() < 0.8:
            return self._use_member(f"{reference}()", member, scope)
        classes = [name for name, other in iter_references(scope) if member in getattr(other, "members", ())]
        instances = f"[{reference}(), {self.random.choice([reference, *classes])}()]"
        return f"sum({self._use_member('item', member, scope)} for item in {instances})"

    def _use_member(self, receiver, name, scope):
        access = f'getattr({receiver}, "{name}")' if self.random.random() < 0.05 else f"{receiver}.{name}"
        if self._member_kinds[name] not in CALLABLE_KINDS:
            return access
        return f"{access}({self._generate_arguments(self._member_parameters[name], scope)})"

    def _generate_arguments(self, parameters, scope):
        positional_count = self.random.choice([0, 0, 1])
        arguments = [self._generate_operand(scope) for _ in parameters[:positional_count]]
        keywords = {name: self._generate_operand(scope) for name in parameters[positional_count:]}
        if self.random.random() < 0.03:
            arguments.append("**{" + ", ".join(f'"{name}": {value}' for name, value in keywords.items()) + "}")
        else:
            arguments += [f"{name}={value}" for name, value in keywords.items()]
        return ", ".join(arguments)
