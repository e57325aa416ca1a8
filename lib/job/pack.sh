# Preparing a job folder, in the project's box. All need config_load.

use settings/read home/setup-scripts fork/box fork/record job/folder

# job_add_settings PLAN: the variables of "env" stay behind, since they may hold secrets.
job_add_settings() {
	local settings
	setup_scripts_require
	settings=$(config_json)
	write_file "$1" job_jq '.settings = ($settings[0] | asked_settings)' --slurpfile settings <(printf '%s' "$settings") "$1"
}

# A remote's address may hold a token, so it stays behind. The machine's own git settings are not read, so who commits
# is said here.
job_describe_clone() {
	local lines
	mapfile -t lines <<<"$(fork_describe_clone)"
	((${#lines[@]} >= 2)) || exit 1
	printf '%s\n' "${lines[@]:0:2}"
	(caller_export GIT_CONFIG_{GLOBAL,SYSTEM,NOSYSTEM} && git -C / config --includes --get-regexp '^user\.(name|email)$') || true
	printf '%s\n' "${lines[@]:2}" | sed '/^remote\./d'
}

job_make_repository() {
	local git=$JOB_FOLDER/.git format=sha1
	((${#FORK[base]} == 40)) || format=sha256
	GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git init -q --bare --template= "--object-format=$format" "$git"
	echo ../../given/0 >"$git/objects/info/alternates"
	[[ ! -s $JOB_FOLDER/given/0/shallow ]] || cp -- "$JOB_FOLDER/given/0/shallow" "$git/"
}

# job_pack PLAN ID...: all of the current job but the prompts. After fork_prepare and fork_load.
job_pack() {
	local ids=("${@:2}")
	mkdir -p -- "${ids[@]/#/$JOB_FOLDER/}" "$JOB_FOLDER/setup"
	mv -T -- "$FORK_WORK/given" "$JOB_FOLDER/given"
	job_describe_clone >"$JOB_FOLDER/clone"
	setup_scripts_bring "$JOB_FOLDER"
	if [[ ${FORK[history]} == true ]]; then job_make_repository; fi
	cp -- "$1" "$JOB_FOLDER/job.json"
}
