"""Carries what the user does from the server's thread to the one that owns the simulation."""

from __future__ import annotations

import queue
from collections.abc import Callable
from typing import Any, TypeVar

import viser

T = TypeVar("T")


def show(control: viser.GuiInputHandle[T], value: T) -> None:
    """Sets a control from the viewer's side, which posts no action."""
    control.value = value  # type: ignore[misc]  # mypy overlooks viser's setter.


class Inbox:
    """Actions wait here, in the order that the user made them."""

    def __init__(self) -> None:
        self._actions: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()

    def on_change(self, control: viser.GuiInputHandle[T], action: Callable[[T], None]) -> None:
        # viser runs a coroutine at once, where it would hand a function to a pool of threads.
        async def post(event: viser.GuiEvent[Any]) -> None:
            if event.client is not None:  # Else the viewer itself set it.
                value = control.value
                self._actions.put(lambda: action(value))

        control.on_update(post)

    def on_click(self, button: viser.GuiButtonHandle, action: Callable[[], None]) -> None:
        async def post(_: viser.GuiEvent[Any]) -> None:
            self._actions.put(action)

        button.on_click(post)

    def on_choice(
        self, buttons: viser.GuiButtonGroupHandle, actions: dict[str, Callable[[], None]]
    ) -> None:
        async def post(_: viser.GuiEvent[Any]) -> None:
            if buttons.value in actions:
                self._actions.put(actions[buttons.value])

        buttons.on_click(post)

    def discard(self) -> None:
        """For when controls were removed: their actions must not run."""
        while not self._actions.empty():
            self._actions.get()

    def act(self, wait: float = 0) -> bool:
        """Does all that is waiting, or the first to come in `wait` seconds. False if none did."""
        try:
            self._actions.get(timeout=max(wait, 0))()
        except queue.Empty:
            return False
        while not self._actions.empty():
            self._actions.get()()
        return True
