from ._definitions import Tool as Tool
from ._tools import ToolResult as ToolResult
from ._tools import Tools as Tools
