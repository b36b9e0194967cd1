"""webseam for LangChain: tools for an agent, and a retriever and a loader for RAG."""

from webseam import missing_extra

try:
    import langchain_core  # noqa: F401
except ImportError as error:
    raise ImportError(missing_extra(__name__, "langchain").hint) from error

from webseam.adapters.langchain._loader import WebseamLoader
from webseam.adapters.langchain._retriever import WebseamRetriever
from webseam.adapters.langchain._tools import web_tools

__all__ = ["WebseamLoader", "WebseamRetriever", "web_tools"]
