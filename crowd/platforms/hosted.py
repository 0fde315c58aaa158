"""tagshelf's own pages. Workers fetch their questions, and the admin pays them."""

from crowd import serving
from crowd.models import Batch, locked
from crowd.platforms.base import Marketplace


class Hosted(Marketplace):
    def offer(self) -> bool:
        with locked(self.batch.project_id):
            self.batch.refresh_from_db()
            return self.batch.stale or self._in_hand() or serving.affords_another(self.batch)

    def close(self) -> bool:
        """Someone who is reading a question may still answer it, unless an admin has said stop."""
        return self.batch.ending == Batch.Ending.CANCELLED or not self._in_hand()

    def _in_hand(self) -> bool:
        return self.batch.answers.filter(serving.live_leases()).exists()
