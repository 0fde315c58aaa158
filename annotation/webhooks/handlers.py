from annotation.models import Webhook
from annotation.webhooks import events
from jobs.models import Job
from jobs.registry import handler, on_finish
from jobs.running import Run


@handler("annotation.webhook", "Call a webhook", "webhooks", attempts=events.ATTEMPTS)
def deliver(run: Run) -> None:
    events.deliver(**run.args, attempt=run.job.attempts)


@on_finish
def announce(job: Job) -> None:
    if job.project_id and job.parent_id is None and job.queue in Job.NOTABLE_QUEUES:
        data = {"id": job.pk, "name": job.name, "state": job.state, "error": job.error}
        events.emit(job.project_id, Webhook.Event.JOB_FINISHED, data)
