"""The Celery app. Its one task tells a worker to look at the job table."""

import logging

from celery import Celery
from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)

EMBEDDED = settings.CELERY_BROKER_URL.startswith("sqla+")
BROKER_ERRORS: tuple[type[Exception], ...] = (OperationalError, OSError)
LOST_RACES: tuple[type[Exception], ...] = ()

app = Celery("tagshelf", broker=settings.CELERY_BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)

if EMBEDDED:
    from kombu.transport.sqlalchemy import Transport
    from sqlalchemy.exc import IntegrityError, SQLAlchemyError

    # This transport hands its options to SQLAlchemy, so the interval cannot be one of them.
    Transport.polling_interval = 0.2
    app.conf.broker_transport_options = {"connect_args": {"timeout": 5}}
    BROKER_ERRORS += (SQLAlchemyError,)
    LOST_RACES += (IntegrityError,)


@app.task(name="tagshelf.look")
def look(queue: str) -> None:
    close_old_connections()
    import_string("jobs.running.drain")(queue)


def wake(queue: str) -> bool:
    """Wake a worker of `queue`. If the broker is down, the scheduler tries again later."""
    try:
        with app.connection_for_write(connect_timeout=1) as connection:
            connection.ensure_connection(max_retries=0)
            look.apply_async([queue], queue=queue, connection=connection)
    except LOST_RACES:
        return False  # another process made the queue at that moment, so the broker is well
    except BROKER_ERRORS as error:
        logger.warning("The broker is not answering, so jobs wait until it is back: %s", error)
        return False
    return True


def reachable() -> bool:
    try:
        with app.connection_for_write(connect_timeout=1) as connection:
            connection.ensure_connection(max_retries=0)
    except BROKER_ERRORS:
        return False
    return True


def drop_delivered() -> None:
    """The embedded broker keeps delivered messages for ever unless they are deleted."""
    if EMBEDDED:
        with app.connection_for_write() as connection:
            channel = connection.default_channel
            channel.session.query(channel.message_cls).filter_by(visible=False).delete()
            channel.session.commit()
