// Makes calls with @tavily/core, and prints each reply or error.
// Its argument is JSON: the client's options, and a list of [method, ...arguments].
import { tavily } from "@tavily/core";

const { options, calls } = JSON.parse(process.argv[2]);
const client = tavily(options);

const outcomes = [];
for (const [method, ...parameters] of calls) {
  try {
    outcomes.push(await client[method](...parameters));
  } catch (error) {
    outcomes.push({ thrown: error.message });
  }
}
console.log(JSON.stringify(outcomes));
