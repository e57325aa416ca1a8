// A dsh plugin that prints the first session's events as JSON lines, as the other agents can by themselves.

export const name = 'aibox-events';

export function apply(context) {
	const write = process.stdout.write.bind(process.stdout);
	let main;
	let calledTools = false;

	// dsh ends by printing its answer as plain text, which is in the events already.
	process.stdout.write = () => true;
	context.on('session/event', (session, event) => {
		main ??= session;
		if (session !== main || event.type === 'assistant/chunk') return;
		if (event.type === 'step/start') calledTools = false;
		if (event.type === 'tool/call') calledTools = true;
		write(JSON.stringify(event.type === 'step/end' ? { ...event, called_tools: calledTools } : event) + '\n');
	});
}
