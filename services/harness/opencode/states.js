// Written by aibox at each start of opencode. It tells "aibox ps", on the host, what the agent is doing.
import { spawnSync } from "node:child_process";

// One opencode can have many sessions, a subagent's among them. It has finished when none of them works.
const busy = new Set();
const questions = new Map();
let ending = "finished";
let told = "";

function tell(state) {
	if (state === told) return;
	told = state;
	// Awaited, so that the states arrive in their order, and the last one before opencode exits.
	spawnSync("/aibox/services/guest/agent-hook", [state], { stdio: "ignore" });
}

function take({ type, properties }) {
	const session = properties?.sessionID;
	if (type === "session.status" && properties.status.type !== "idle") {
		if (busy.size === 0) ending = "finished";
		busy.add(session);
	} else if (type === "session.status") {
		if (!busy.delete(session)) return;
		for (const [id, asker] of questions) if (asker === session) questions.delete(id);
	} else if (type === "session.error") {
		if (busy.size <= 1) ending = properties.error?.name === "MessageAbortedError" ? "ready" : "failed";
	} else if (/^(permission|question)\.asked$/.test(type)) {
		questions.set(properties.id, session);
	} else if (/^(permission|question)\.(replied|rejected)$/.test(type)) {
		questions.delete(properties.requestID);
	} else {
		return;
	}
	if (questions.size > 0) tell("waiting");
	else tell(busy.size > 0 ? "working" : ending);
}

export const AiboxStates = async () => {
	spawnSync("/aibox/services/guest/agent-hook", ["ready", "unknown"], { stdio: "ignore" });
	return { event: async ({ event }) => take(event) };
};
