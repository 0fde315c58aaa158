from annotation.lookups import HasWords, unindexed

__all__ = ["HasWords", "unindexed"]
