"""An open campaign file, and how an operation gets its step."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, Self

from statwright.service.folder_index import default_path, expand_home
from statwright.service.operation import Operation, arguments_of, operations_of
from statwright.service.parameters import Who
from statwright.service.request import Request, refuse_unseen, serving
from statwright.service.transaction import Saved, Transaction
from statwright.storage.author import current_author
from statwright.storage.database import Database, StepRequest
from statwright.storage.recording import Recording
from statwright.storage.store import Store
from statwright.views.history.step_kind import StepKind


class _RunningOperation:
    """An operation that is under way. Its step begins when it first needs the file."""

    def __init__(
        self,
        session: "Session",
        intent: StepRequest | None,
        exits: ExitStack,
        outer: "_RunningOperation | None",
    ) -> None:
        self._session, self._intent, self._exits, self._outer = session, intent, exits, outer
        self.tx: Transaction | None = None

    def begin(self) -> Transaction:
        if self.tx is None:
            if self._outer:
                self._outer.begin()
            self.tx = self._exits.enter_context(self._session.locked(self._intent))
            self.tx.db.in_operation = True
        return self.tx


class _ThisThread(threading.local):
    call: _RunningOperation | None = None


class Session:
    """An open campaign file. Each subject's operations are a subclass, and `Campaign` has all."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = expand_home(path) if path else default_path()
        self.store, self._thread = Store(self.path), _ThisThread()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @cached_property
    def operations(self) -> dict[str, Operation]:
        return operations_of(type(self))

    @cached_property
    def _kinds(self) -> dict[str, StepKind]:
        return {each.step.name: each.step for each in self.operations.values() if each.step}

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.store.read() as db:
            db.kinds = self._kinds
            yield Transaction(db, for_player=not current_author().is_gm)

    @contextmanager
    def locked(self, intent: StepRequest | None = None) -> Iterator[Transaction]:
        """One step, in which to look and then decide. The first operation inside it names it."""
        with self.store.write(intent) as db:
            db.kinds = self._kinds
            yield Transaction(db)

    @property
    def tx(self) -> Transaction:
        """The step of the operation that is under way. Slow work goes before its first use."""
        assert self._thread.call, "Only an operation that is declared as a change has a step."
        return self._thread.call.begin()

    @contextmanager
    def taking(self, operation: Operation, arguments: Mapping[str, Any]) -> Iterator[None]:
        outer = self._thread.call
        with ExitStack() as exits:
            call = self._thread.call = _RunningOperation(
                self, operation.intent(arguments), exits, outer
            )
            try:
                yield
            finally:
                self._thread.call = outer
            if call.tx:
                db = call.tx.db
                refuse_unseen(db, operation.guards, arguments.get("revision"))
                if not outer:
                    made, db.in_operation = operation.call(arguments), False
                    db.calls = [*db.calls, made] if made and db.calls is not None else None

    def replay(self, past: Database, recording: Recording, **changed: Any) -> Any:
        """Take a step again, in the campaign as it stood at that point. Gives what it answers.

        Each of `changed` takes the place of that argument, in an operation that has it.
        """
        answer = None
        with self.store.within(past), serving(Request()):
            for call in recording.calls:
                wanted = self.operations[call.operation].params
                given = {key: value for key, value in changed.items() if key in wanted}
                answer = getattr(self, call.operation)(**arguments_of(call) | given)
        return answer

    def detached(self) -> Transaction:
        """For slow work, which must not hold the file: it can still use `game` and `open`."""
        with self.reading() as tx:
            return tx.with_games_fixed()

    def snapshot(self, who: Who) -> Iterator[Saved]:
        """These characters at one moment. They are worked out after the file is let go."""
        with self.reading() as tx:
            things, detached = tx.things(who), tx.with_games_fixed()
        return map(detached.open, things)
