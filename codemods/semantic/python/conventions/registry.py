"""The convention providers, by the role of the sites that they can explain. The first result applies."""

from collections.abc import Callable

from codemods.semantic.python.conventions import (
    annotations,
    definition_names,
    dotted_names,
    evaluated_strings,
    fixtures,
    format_fields,
    mocks,
    name_lists,
    namespaces,
    record_strings,
    records,
    reflection,
    string_sinks,
    typed_dicts,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.usages import Usage
from codemods.syntax.python.sites import Site, SiteRole

Convention = Callable[[PythonModel, Site], Usage | None]

CONVENTIONS_BY_ROLE: dict[SiteRole, tuple[Convention, ...]] = {
    SiteRole.STRING: (
        name_lists.explain_export,
        name_lists.explain_lazy_export,
        name_lists.explain_attribute_list,
        definition_names.explain_type_name,
        annotations.explain_quoted_type,
        fixtures.explain_fixture_string,
        evaluated_strings.explain_evaluated_global,
        evaluated_strings.explain_statement_name,
        evaluated_strings.explain_pickled_global,
        reflection.explain_attribute_path,
        dotted_names.explain_dotted_name,
        dotted_names.explain_relative_module,
        dotted_names.explain_imported_name,
        format_fields.explain_attribute_field,
        format_fields.explain_namespace_field,
        record_strings.explain_validated_field,
        record_strings.explain_functional_field,
        record_strings.explain_generated_repr,
        record_strings.explain_repr_class,
        typed_dicts.explain_literal_key,
        string_sinks.explain_by_sinks,
        string_sinks.explain_split_name,
        string_sinks.explain_indirect_code,
    ),
    SiteRole.KEYWORD_ARGUMENT: (
        records.explain_field_keyword,
        namespaces.explain_namespace_keyword,
        typed_dicts.explain_dict_keyword,
        mocks.explain_attribute_keyword,
        string_sinks.explain_stored_keyword,
    ),
    SiteRole.PARAMETER: (fixtures.explain_fixture_parameter,),
    SiteRole.VARIABLE: (fixtures.explain_fixture_parameter,),
    SiteRole.DEFINITION: (fixtures.explain_fixture_override,),
}
