"""The C++ parsers, with no rules."""

from codemods.syntax.cpp.include_guards import find_include_guard
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.sites import find_cpp_site
from codemods.syntax.cpp.syntax_tree import get_syntax_tree
from codemods.syntax.source_file import SourceFile


def test_base_names_exclude_qualifiers_and_template_arguments():
    source = SourceFile("a.h", b"template <class T> class API Box final : public a::Base<T, int>, Mixin {};")
    site = find_cpp_site(source, source.content.index(b"Box"))
    bases = site.body.parent.find_child(NodeKind.BASES).children
    assert (site.node.text, [base.children[-1].text for base in bases]) == ("Box", ["Base", "Mixin"])


def test_syntax_tree_is_built_once_and_gives_the_scope_of_a_method():
    source = SourceFile("a.cc", b"namespace n { int A::f() { return 0; } }")
    assert get_syntax_tree(source) is get_syntax_tree(source)
    assert find_cpp_site(source, source.content.index(b"f(")).scope_name == ("n", "A")


def test_include_guard_defines_the_macro_that_it_tests():
    assert find_include_guard(SourceFile("a.h", b"// c\n#ifndef A_H\n#define A_H\n#endif\n")).name == b"A_H"
    assert find_include_guard(SourceFile("a.h", b"#ifndef A_H\n#define B_H\n#endif\n")) is None
