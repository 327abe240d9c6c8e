"""Seeded random programs with shadowing and namespaces print the same values after a rename that is not held."""

import random
import subprocess

from codemods import rule
from tests.support.memory import apply_plan, build_test_plan

PROGRAM_COUNT = 60
NAMES = ("a", "b", "c")
MAX_DEPTH = 3


class ProgramGenerator:
    """Every variable has another value, and the outermost namespace declares every name, so any use is valid."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._count = 0
        self.root = f"program{seed}"
        self.variables = []

    def generate_program(self):
        return self._generate_namespace((self.root,), NAMES)

    def _next_number(self):
        self._count += 1
        return self._count

    def _generate_namespace(self, scope, names):
        lines = [f"namespace {scope[-1]} {{"]
        # In a nested namespace, a use may precede the declaration that would shadow it.
        lines += [self._generate_function()] if len(scope) > 1 else []
        for name in names:
            lines.append(f"int {name} = {self._next_number()};")
            self.variables.append((*scope, name))
        for _ in range(2):
            if len(scope) < MAX_DEPTH and self._random.random() < 0.6:
                inner_scope = (*scope, f"space{self._next_number()}")
                lines.append(self._generate_namespace(inner_scope, self._random.sample(NAMES, 1)))
            lines.append(self._random.choice([self._generate_function, self._generate_class])())
        return "\n".join([*lines, "}"])

    def _generate_function(self):
        number, parameter = self._next_number(), self._random.choice([*NAMES, "", ""])
        body = self._generate_statement(0)
        return f"int run{number}(int {parameter}) {{ {body} return 0; }} int result{number} = run{number}({number});"

    def _generate_class(self):
        number, field = self._next_number(), self._random.choice(NAMES)
        return (
            f"struct Base{number} {{ int {field} = {number}; }}; struct Class{number} : Base{number} {{ int run(); }};\n"
            f"int Class{number}::run() {{ {self._generate_statement(0)} return 0; }}\n"
            f"int result{number} = Class{number}().run();"
        )

    def _generate_use(self):
        if self._random.random() < 0.2:
            return "::".join(self._random.choice(self.variables))
        return self._random.choice(NAMES)

    def _generate_statement(self, depth):
        output = f"print({self._generate_use()});"
        if depth == MAX_DEPTH:
            return output
        name, value, body = self._random.choice(NAMES), self._next_number(), self._generate_statement(depth + 1)
        variable = "::".join(self._random.choice(self.variables))
        statement = self._random.choice(
            [
                f"{{ {output} int {name} = {value}; {body} }}",
                f"if (int {name} = {value}; false) {{}} else {{ {{ {body} }} }}",
                f"for (int {name} : {{{self._generate_use()} + {value}}}) {{ {body} }}",
                f"[&](int {name}) {{ {body} }}({self._generate_use()} + {value});",
                f"[&, {name} = {self._generate_use()} + {value}] {{ {body} }}();",
                f"try {{ throw {value}; }} catch (int {name}) {{ {body} }}",
                f"{{ auto [{name}, unused] = Pair{{{value}, 0}}; {body} }}",
                f"{{ using {variable}; {body} }}",
            ]
        )
        return f"{statement} {output}"


def run_programs(programs, executable):
    prelude = '#include <initializer_list>\n#include <cstdio>\nstruct Pair { int x, y; };\nvoid print(int n) { printf("%d\\n", n); }\n'
    source = "\n".join([prelude, *programs, "int main() {}"])
    subprocess.run(["g++", "-std=c++20", "-w", "-x", "c++", "-o", executable, "-"], input=source.encode(), check=True)
    return subprocess.run([executable], capture_output=True, check=True).stdout.splitlines()


def test_rename_preserves_output(tmp_path):
    originals, migrated_programs = [], []
    for seed in range(PROGRAM_COUNT):
        generator, choices = ProgramGenerator(seed), random.Random(seed)
        files = {"a.cc": generator.generate_program()}
        *scope, old = choices.choice(generator.variables)
        # A name in use tests binding preservation. An unused one must never be held.
        new = choices.choice([name for name in (*NAMES, "fresh") if name != old])
        plan = build_test_plan(files, rule("symbols", "::".join([*scope, old]), "::".join([*scope, new])))
        assert new != "fresh" or not plan.holds, f"seed {seed}"
        assert plan.changes or plan.holds, f"seed {seed}"
        if plan.changes:
            originals.append(files["a.cc"])
            migrated_programs.append(apply_plan(files, plan)["a.cc"])
    assert len(originals) >= PROGRAM_COUNT // 4
    assert run_programs(migrated_programs, tmp_path / "after") == run_programs(originals, tmp_path / "before")
