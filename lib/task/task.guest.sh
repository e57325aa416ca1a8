# What the agent of a task should know beyond the note that every box has.

use settings/kinds

task_guest_note() {
	box_gets task-note || return 0
	cat <<-END

		# This is an unattended task

		Nobody will answer a question, and this machine is thrown away when you finish. Your folder is a clone of one
		commit, without its history. Only what you commit on top of that, or leave there to be committed, goes back to
		the user. If something blocks you, say so in your last message.
	END
}
