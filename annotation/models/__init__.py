from annotation.models.browsing import DeletedItem, Deletion, SearchSlice
from annotation.models.imports import Category, ImportBatch, ImportProblem, ImportRun, Product
from annotation.models.items import Annotation, Assignment, Comment, Item, PageBody, Reason
from annotation.models.outside import HubURL, Webhook
from annotation.models.projects import Industry, Membership, Project, Role, TermType
from annotation.models.team import Invitation

__all__ = [
    "Annotation",
    "Assignment",
    "Category",
    "Comment",
    "DeletedItem",
    "Deletion",
    "HubURL",
    "ImportBatch",
    "ImportProblem",
    "ImportRun",
    "Industry",
    "Invitation",
    "Item",
    "Membership",
    "PageBody",
    "Product",
    "Project",
    "Reason",
    "Role",
    "SearchSlice",
    "TermType",
    "Webhook",
]
