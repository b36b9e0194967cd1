"""The tools for LangChain: `create_agent(model, tools=web_tools())`."""

from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from webseam import AsyncWeb, Web
from webseam.tools import Tool, ToolResult, Tools


def web_tools(web: Web | AsyncWeb | None = None) -> list[BaseTool]:
    """Make `web_search` and `web_fetch` for a LangChain agent.

    Args:
        web: What to search and fetch with. By default, the user's settings are used.

    Returns:
        The tools that the settings have switched on. They can be invoked or awaited,
        with a mapping of arguments or with just the query or URL. A call that fails
        reaches the model as a tool message with the status `error`.
    """
    tools = Tools(web)
    return [_adapt(tools, tool) for tool in tools.definitions]


class _WebTool(StructuredTool):
    """A tool that also takes a bare string, as the value of its required argument.

    LangChain itself refuses a string for any tool whose schema is JSON Schema.
    """

    required_parameter: str

    def run(self, tool_input: str | dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        return super().run(self._as_arguments(tool_input), *args, **kwargs)

    async def arun(
        self, tool_input: str | dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        return await super().arun(self._as_arguments(tool_input), *args, **kwargs)

    def _as_arguments(self, tool_input: str | dict[str, Any]) -> dict[str, Any]:
        if isinstance(tool_input, str):
            return {self.required_parameter: tool_input}
        return tool_input


def _adapt(tools: Tools, tool: Tool) -> BaseTool:
    def call(**arguments: Any) -> str:
        return _text_or_raise(tools.call(tool.name, arguments))

    async def acall(**arguments: Any) -> str:
        return _text_or_raise(await tools.acall(tool.name, arguments))

    return _WebTool(
        required_parameter=tool.required_parameter,
        name=tool.name,
        description=tool.description,
        args_schema=tool.schema(),
        func=call,
        coroutine=acall,
        handle_tool_error=True,
    )


def _text_or_raise(result: ToolResult) -> str:
    if result.is_error:
        raise ToolException(result.text)
    return result.text
