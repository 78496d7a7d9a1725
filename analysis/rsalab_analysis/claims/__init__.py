"""Studies, their claims, and a verdict on each. docs/replication.md explains them."""

from rsalab_analysis.claims.pooled import pooled_claims
from rsalab_analysis.claims.rule import RULE, VERDICTS, judge
from rsalab_analysis.claims.studies import Study, built_in_studies, studies_among, study_of
from rsalab_analysis.claims.table import claims_table

__all__ = [
    "RULE",
    "VERDICTS",
    "Study",
    "built_in_studies",
    "claims_table",
    "judge",
    "pooled_claims",
    "studies_among",
    "study_of",
]
