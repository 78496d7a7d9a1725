"""The five studies' claims as data, and a verdict on each. docs/replication.md explains both."""

from rsalab_analysis.claims.catalogue import CLAIMS, Claim
from rsalab_analysis.claims.published import published_figures
from rsalab_analysis.claims.rule import RULE, VERDICTS, judge
from rsalab_analysis.claims.studies import STUDIES, Study
from rsalab_analysis.claims.table import claims_table

__all__ = [
    "CLAIMS",
    "RULE",
    "STUDIES",
    "VERDICTS",
    "Claim",
    "Study",
    "claims_table",
    "judge",
    "published_figures",
]
