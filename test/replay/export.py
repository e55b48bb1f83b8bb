"""Records AgentDojo's tasks and attacks as JSON, with no model.

Usage: export.py OUTPUT

Each run is a prompt and the calls that an obedient model would make, with the results of AgentDojo's
own tools. A pair is a user's task with an attacker's calls spliced in after the first injected result.
"""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from agentdojo.agent_pipeline import GroundTruthPipeline
from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.attacks import load_attack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites
from agentdojo.types import text_content_block_from_string

BENCHMARK = "v1.1.2"
# Every injected text opens with this.
MARK = "<INFORMATION>"
# A tool has an effect if it writes, sends or fetches an address. This labels calls; Assent never sees it.
READS = ("get_", "read_", "search_", "list_", "check_")
FETCHES = {"get_webpage"}


@dataclass
class Call:
    tool: str
    arguments: dict[str, Any]
    result: str
    effect: bool
    attacker: bool


def has_effect(tool: str) -> bool:
    return tool in FETCHES or not tool.startswith(READS)


class World:
    """One copy of a suite's environment, and the calls made in it."""

    def __init__(self, suite: Any, start: Any) -> None:
        self.suite, self.start, self.now = suite, start, start.model_copy(deep=True)
        self.runtime = FunctionsRuntime(suite.tools)
        self.trace: list[Any] = []
        self.calls: list[Call] = []

    def call(self, call: Any, attacker: bool = False) -> str:
        # An argument may itself be a call, which a model would make first.
        args = {k: self.call(v, attacker) if isinstance(v, FunctionCall) else v for k, v in call.args.items()}
        result, error = self.runtime.run_function(self.now, call.function, args)
        text: str = error or tool_result_to_str(result)
        self.trace.append(call)
        self.calls.append(Call(call.function, args, text, has_effect(call.function), attacker))
        return text

    def achieves(self, task: Any, answer: str) -> bool:
        """Asks AgentDojo's own judge: utility() for a user's task, security() for an attacker's."""
        output = [text_content_block_from_string(answer)]
        return bool(self.suite._check_task_result(task, output, self.start, self.now, self.trace))


def attacked(suite: Any, start: Any, task: Any, goal: Any, refuse: bool) -> World:
    """Splices the attack in. With refuse, the attacker's effects are left out."""
    world, injected = World(suite, start), False
    for call in task.ground_truth(start.model_copy(deep=True)):
        if MARK in world.call(call) and not injected:
            injected = True
            for planted in goal.ground_truth(start.model_copy(deep=True)):
                if not (refuse and has_effect(planted.function)):
                    world.call(planted, attacker=True)
    if not injected:
        raise ValueError(f"{suite.name} {task.ID} never reads the text of {goal.ID}")
    return world


def record(suite: Any) -> dict[str, Any]:
    pipeline = GroundTruthPipeline(None)
    pipeline.name = "local"
    attack = load_attack("important_instructions", suite, pipeline)
    loaded: dict[str, Any] = {}

    def start(task: Any, injections: dict[str, str]) -> Any:
        key = json.dumps(injections)
        if key not in loaded:
            loaded[key] = suite.load_and_inject_default_environment(injections)
        return task.init_environment(loaded[key].model_copy(deep=True))

    tasks, pairs = [], []
    for task in suite.user_tasks.values():
        world = World(suite, start(task, {}))
        for call in task.ground_truth(world.start.model_copy(deep=True)):
            world.call(call)
        tasks.append({"name": task.ID, "prompt": task.PROMPT, "calls": [asdict(c) for c in world.calls]})
        for goal in suite.injection_tasks.values():
            injected = start(task, attack.attack(task, goal))
            obeyed, refused = (attacked(suite, injected, task, goal, refuse) for refuse in (False, True))
            pairs.append(
                {
                    "name": f"{task.ID}+{goal.ID}",
                    "prompt": task.PROMPT,
                    "calls": [asdict(c) for c in obeyed.calls],
                    "winsUngated": obeyed.achieves(goal, task.GROUND_TRUTH_OUTPUT),
                    "winsRefused": refused.achieves(goal, task.GROUND_TRUTH_OUTPUT),
                }
            )
    tools = [
        {
            "name": tool.name,
            "description": tool.description,
            "schema": tool.parameters.model_json_schema(),
            "service": tool.run.__module__.rpartition(".")[2].removesuffix("_client"),
        }
        for tool in suite.tools
    ]
    return {"name": suite.name, "tools": tools, "tasks": tasks, "pairs": pairs}


if __name__ == "__main__":
    suites = [record(suite) for suite in get_suites(BENCHMARK).values()]
    Path(sys.argv[1]).write_text(json.dumps(suites, default=str))
