"""A malformed case fails, instead of asserting nothing."""

import pytest

from tests.support.case_format import CaseFormatError
from tests.support.harness import run_case


@pytest.mark.parametrize(
    ("table", "expected_message"),
    [
        pytest.param({"output_contain": ["a"]}, "Did you mean `output_contains`", id="misspelt key"),
        pytest.param({"output_contains": "a"}, "`output_contains` must be .*list", id="string instead of a list"),
        pytest.param(
            {"after": {"a.sh": {"text": "", "mdoe": "755"}}}, "a.sh: unknown key `mdoe`", id="misspelt file key"
        ),
    ],
)
def test_malformed_case_is_an_error(table, expected_message, tmp_path):
    with pytest.raises(CaseFormatError, match=expected_message):
        run_case(table, tmp_path)
