"""Why a rename can be held: one enumeration for each domain. `report/conflicts/` has the wording."""
