"""What a learner process is told, apart from snapshots."""


class CacheGrew:
    """Tells a learner that the cache may have grown."""
