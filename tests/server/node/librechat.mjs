// Runs LibreChat's search tool once, and prints its outcome and what it complained of.
// Its argument is JSON: the tool's options, and the arguments that a model would give.
import { createSearchTool } from "@librechat/agents";

const { options, call } = JSON.parse(process.argv[2]);

const complaints = [];
const complain = (...parts) => complaints.push(parts);
const logger = { error: complain, warn: complain, info() {}, debug() {} };

const tool = createSearchTool({ ...options, logger });
const message = await tool.invoke({
  type: "tool_call",
  id: "1",
  name: tool.name,
  args: call,
});
const data = message.artifact.web_search;
console.log(JSON.stringify({ text: message.content, data, complaints }));
