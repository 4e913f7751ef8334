"""IPython without a kernel: cells run as in Jupyter, magics and `display` included."""

import base64
import builtins
import getpass
import io
import re
import shutil
import sys
import traceback
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from grading.sandbox.outputs import Outputs
from grading.sandbox.student.by_hand import watch_solvers

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
SCRIPTS = ("bash", "sh", "script", "python", "python3")
PROCESS_EVENTS = {"os.fork", "os.system", "os.posix_spawn", "os.exec", "subprocess.Popen"}


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        self.shell.outputs.stream(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        pass


class Formatter(DisplayFormatter):
    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> tuple[dict, dict]:
        outputs = Shell.instance().outputs
        if not outputs.left or outputs.cut:  # then a figure need not be drawn
            outputs.cut = True
            return {}, {}
        return super().format(obj, include, exclude)


class Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        Shell.instance().outputs.display(_as_text(data))

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.clear()


class LastValue(DisplayHook):
    def quiet(self) -> bool:
        return bool(self.semicolon_at_end_of_expression(Shell.instance().code))

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        Shell.instance().outputs.display(_as_text(format_dict), is_result=True)

    def finish_displayhook(self) -> None:
        self._is_active = False


class Shell(InteractiveShell):
    code = ""  # of the cell that is running, as plain Python
    outputs = Outputs(0)
    notes: set[str]  # what the judge should hear of

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, displayhook_class=LastValue, display_pub_class=Publisher
        )
        shell.notes = set()
        shell._replace_magics()
        watch_solvers(lambda: shell.notes.add("solver"))
        shell.run_cell("pass")  # its first run imports more
        return shell

    def take_over(self) -> None:
        """Stand in for the keyboard, the screen and the programs that a sealed process lacks."""
        builtins.input = getpass.getpass = self._no_keyboard
        shutil.copymode = shutil.copystat = lambda *_, **__: None  # so that copying files works
        sys.addaudithook(self._notice_process)

    def capture(self, allowance: int) -> None:
        self.outputs, self.notes = Outputs(allowance), set()
        sys.stdout, sys.stderr = Stream(self, "stdout"), Stream(self, "stderr")

    def execute(self, code: str, allowance: int) -> tuple[BaseException | None, Any]:
        """Run a cell, and return its error and its last value."""
        self.capture(allowance)
        result = self.run_cell(code)
        error = result.error_before_exec or result.error_in_exec
        if isinstance(error, MemoryError):
            raise error
        if error is not None:
            self.notice_error(error)
            self.outputs.error(type(error).__name__, *_describe(error))
        return error, result.result

    def notice_error(self, error: BaseException) -> None:
        """A pool of workers is a fair way to answer, so its refusal is not the student's fault."""
        frames = traceback.walk_tb(error.__traceback__) if isinstance(error, OSError) else ()
        if any(frame.f_globals.get("__package__") == "multiprocessing" for frame, _ in frames):
            self.notes |= {"process", "pool"}

    def transform_cell(self, raw_cell: str) -> str:
        self.code = super().transform_cell(raw_cell)
        return self.code

    def init_display_formatter(self) -> None:
        self.display_formatter = Formatter(parent=self)

    def init_virtualenv(self) -> None:
        pass

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """IPython takes 0.2 s to colour a traceback. `execute` writes a plain one."""

    showsyntaxerror = showindentationerror = showtraceback

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def system(self, *_: Any, **__: Any) -> None:
        self.notes.add("command")

    def getoutput(self, *_: Any, **__: Any) -> SList:
        self.system()
        return SList()

    def _replace_magics(self) -> None:
        timeit = self.find_line_magic("timeit")

        def time_once(line: str, cell: str | None = None) -> Any:
            """Repeating would use up the cell's time."""
            return timeit("-n1 -r1 " + re.sub(r"^(\s*-[nr] ?\d+)+", "", line), cell)

        self.register_magic_function(time_once, "line_cell", "timeit")
        self.register_magic_function(lambda line: None, "line", "matplotlib")  # always inline
        for name in INSTALLERS:
            self.register_magic_function(lambda line: self.system(), "line", name)
        for name in SCRIPTS:
            self.register_magic_function(lambda line, cell: self.system(), "cell", name)

    def _no_keyboard(self, *_: Any, **__: Any) -> NoReturn:
        self.notes.add("input")
        raise EOFError("Nobody can type an answer while a notebook is graded.")

    def _notice_process(self, event: str, _: Any) -> None:
        # A library may look for programs as it is imported, and manage without.
        if event in PROCESS_EVENTS and "importlib._bootstrap" not in str(traceback.extract_stack()):
            self.notes.add("process")


def _as_text(data: dict[str, Any]) -> dict[str, Any]:
    return {
        kind: base64.b64encode(value).decode() if isinstance(value, bytes) else value
        for kind, value in data.items()
    }


def _describe(error: BaseException) -> tuple[str, str]:
    """The error's text, and a traceback of the last few lines that are in the notebook."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [each for each in frames if each[0].f_code.co_filename.startswith("<ipython-input")]
    places = [
        f"Line {frame.lineno}, in {frame.name}:\n    {frame.line}\n"
        for frame in traceback.StackSummary.extract(iter(own[-5:]))
    ]
    summary = traceback.TracebackException(type(error), error, None, compact=True)
    return str(summary), "".join([*places, *summary.format_exception_only()])
