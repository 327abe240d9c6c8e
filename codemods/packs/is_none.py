import libcst as cst
from libcst import matchers
from libcst.codemod import VisitorBasedCodemodCommand


class IsNone(VisitorBasedCodemodCommand):
    @matchers.leave(matchers.ComparisonTarget(matchers.Equal(), matchers.Name("None")))
    def use_identity(self, original: cst.ComparisonTarget, updated: cst.ComparisonTarget) -> cst.ComparisonTarget:
        return updated.with_changes(operator=cst.Is())
