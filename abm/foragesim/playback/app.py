"""The page of `foragesim live`, which Solara serves."""

import base64
import io
import threading
from collections.abc import Callable
from typing import Any

import solara
from PIL import Image

from foragesim.errors import InputError
from foragesim.playback import serving
from foragesim.playback.session import Session, Slider, changed, sliders, usable_rules
from foragesim.playback.wording import number
from foragesim.plots.style import BLUE

_SECONDS_BETWEEN_FRAMES = 0.05
_SPEEDS = [1, 3, 10, 30, 100]


@solara.component
def Page() -> None:
    session, set_session = solara.use_state(
        solara.use_memo(lambda: Session(serving.served[-1]), [])
    )
    group, set_group = solara.use_state(session.setup.groups[0])
    playing, set_playing = solara.use_state(False)
    problem, set_problem = solara.use_state("")
    steps, set_steps = solara.use_state(0)
    frame, set_frame = solara.use_state(("", "", "Drawing…"))
    speed = solara.use_reactive(1 if len(session.model.foragers) == 1 else 10)
    scenario, replicate = session.scenario, session.replicate

    def attempt(action: Callable[[], Any]) -> None:
        try:
            action()
            set_problem("")
        except InputError as error:
            set_playing(False)
            set_problem(str(error))

    def restart(number: int) -> None:
        attempt(lambda: set_session(Session(scenario, number)))

    def change(key: str, value: Any) -> None:
        attempt(lambda: set_session(Session(changed(scenario, group, key, value), replicate)))

    def step() -> None:
        attempt(lambda: session.advance(1))
        set_steps(lambda count: count + 1)

    def draw(cancelled: threading.Event) -> None:
        """In a thread, so that a slider on the move does not queue up pictures."""
        while not cancelled.wait(_SECONDS_BETWEEN_FRAMES):
            if playing:
                attempt(lambda: session.advance(speed.value))
            set_frame(_frame(session, group))
            if session.finished:
                set_playing(False)
            if not playing:
                return

    drawing = solara.use_thread(draw, [session, group, playing, steps], intrusive_cancel=False)
    rules = solara.use_memo(lambda: usable_rules(scenario, group), [group])
    solara.Title("foragesim live")
    with solara.Row(gap="24px", style="flex-wrap: wrap; padding: 16px; align-items: start"):
        with solara.Column(gap="6px", style="flex: 1 1 270px; max-width: 400px"):
            with solara.Row(gap="6px", style="padding-bottom: 12px"):
                label, done = "Pause" if playing else "Play", session.finished
                solara.Button(label, lambda: set_playing(not playing), color=BLUE, disabled=done)
                solara.Button("Step", step, disabled=done)
                solara.Button("Restart", lambda: restart(replicate))
            if len(scenario.foragers) > 1:
                solara.Select("Group", list(scenario.foragers), group, set_group)
            rule = scenario.foragers[group].rule
            solara.Select("Rule", rules, rule, lambda name: change("rule", name))
            for slider in sliders(scenario, group):
                Setting(slider, change).key(slider.key)
            solara.Select("Events a frame", _SPEEDS, speed)
            solara.Button("Next replicate", lambda: restart(replicate + 1))
            solara.Text(str(drawing.error or problem), style="color: #B3261E", classes=["problem"])
        with solara.Column(style="flex: 4 1 640px; min-width: 0"):
            source, sentence, status = frame
            picture = {"src": source, "alt": sentence} if source else {}
            solara.v.Html(tag="img", attributes=picture, style_="width: 100%")
            solara.Text(status, classes=["status"])


@solara.component
def Setting(slider: Slider, change: Callable[[str, Any], None]) -> None:
    def moved(value: float) -> None:
        if value != slider.value:
            change(slider.key, int(value) if slider.step == 1 else value)

    with solara.Column(gap="0", classes=["setting"]):
        solara.Text(f"{slider.label}: {number(slider.value)}", style="margin-bottom: -6px")
        solara.v.Slider(
            v_model=slider.value,
            on_v_model=moved,
            min=slider.low,
            max=slider.high,
            step=slider.step,
            color=BLUE,
            hide_details=True,
        )


def _frame(session: Session, group: str) -> tuple[str, str, str]:
    """The picture as an address, its sentence, and how far the model has run."""
    pixels, sentence, shown = session.view(group)
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "png", compress_level=1)
    status = f"Seed {session.scenario.seed}, replicate {session.replicate}, event {shown:,}"
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return source, sentence, status + (": finished" if session.finished else "")
