from annotation.models.items import Annotation, Assignment, Comment, Item, PageBody, Reason
from annotation.models.projects import Industry, Membership, Project, Role, TermType

__all__ = [
    "Annotation",
    "Assignment",
    "Comment",
    "Industry",
    "Item",
    "Membership",
    "PageBody",
    "Project",
    "Reason",
    "Role",
    "TermType",
]
