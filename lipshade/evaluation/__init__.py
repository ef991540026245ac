"""LipAT's measuring tools (supplement, sections 4.2 to 8): test sets, metrics, the comparison and the user studies."""

from .comparison import Comparison, compare
from .distances import frechet_distance, kernel_distance
from .inception import Inception
from .methods import default_methods, folder_of_results
from .report import write_report
from .scoring import score_study
from .studies import make_studies
from .testsets import TestSet, paired_set, unpaired_set, weakly_paired_set

__all__ = [
    "Comparison",
    "Inception",
    "TestSet",
    "compare",
    "default_methods",
    "folder_of_results",
    "frechet_distance",
    "kernel_distance",
    "make_studies",
    "paired_set",
    "score_study",
    "unpaired_set",
    "weakly_paired_set",
    "write_report",
]
