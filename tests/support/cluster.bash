# shellcheck shell=bash
# For tests/root: three machines, "head", "node1" and "node2", with a real Slurm and a real sshd on each node. Each has
# namespaces of its own and no route out, and its own home for the test user. All that they share is SHARED.
# "aibox" and "git" are that user's on the head, in their project.

source "${BASH_SOURCE[0]%/*}/machine.bash"

MACHINE_NAMES=(head=10.8.0.1 node1=10.8.0.11 node2=10.8.0.12)

# as_root_on MACHINE COMMAND...
as_root_on() {
	nsenter --target "$(<"$CLUSTER/$1/pid")" --net --mount --uts --pid env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin "${@:2}"
}

# on MACHINE SCRIPT [ARGUMENT...]: as the test user, with the functions of machine.bash.
on() {
	as_root_on "$1" setpriv --reuid "$AIBOX_TEST_USER" --regid "$AIBOX_TEST_USER" --init-groups env HOME="$USER_HOME" USER="$AIBOX_TEST_USER" \
		SHARED="$SHARED" bash -ec 'bats_require_minimum_version() { :; }; source "$0/tests/support/machine.bash"
			AIBOX_ROOT=$1; shift; cd ~/project 2>/dev/null || cd; '"$2" "$SOURCE_ROOT" "$AIBOX_ROOT" "${@:3}" 3>&-
}

aibox() { on head 'aibox "$@"' "$@"; }

git() { on head 'git "$@"' "$@"; }

machine_has_started() {
	pgrep --parent "$1" >"$CLUSTER/$2/pid" && pgrep --parent "$(<"$CLUSTER/$2/pid")" --exact sleep >/dev/null
}

# power_on MACHINE: its first process ends the machine after an hour, and all its other processes with it.
power_on() {
	local folder=$CLUSTER/$1
	unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$SOURCE_ROOT/tests/support/private-network" --inside "${MACHINE_NAMES[@]}" -- \
		bash -ec 'hostname "$1"; mount --bind "$2/home" "$3"; mount --bind "$2/../etc" /etc/slurm
			mount -t tmpfs tmpfs /run; mkdir /run/munge /run/sshd; mount -t tmpfs tmpfs /tmp; sleep 3600 & wait' bash "$1" "$folder" "$USER_HOME" 3>&- &>"$folder/log" &
	eventually 20 machine_has_started $! "$1"
	if [[ $1 == head ]]; then
		as_root_on head ip -batch - <<<$'link add switch type bridge\naddress add 10.8.0.1/24 dev switch\nlink set switch up'
	else
		ip link add "port$SRANDOM" netns "$(<"$CLUSTER/head/pid")" group 7 type veth peer name eth0 netns "$(<"$folder/pid")"
		as_root_on head ip link set group 7 master switch up
		as_root_on "$1" ip -batch - <<<"address add 10.8.0.1${1#node}/24 dev eth0"$'\nlink set eth0 up'
	fi
	as_root_on "$1" munged --force "--key-file=$CLUSTER/etc/munge.key" "--log-file=$folder/munge.log" --seed-file=/run/munge/seed 3>&-
	if [[ $1 == head ]]; then
		as_root_on head slurmctld 3>&-
	else
		as_root_on "$1" slurmd 3>&-
		as_root_on "$1" /usr/sbin/sshd -f "$CLUSTER/etc/sshd_config" -o "ListenAddress=10.8.0.1${1#node}" 3>&-
	fi
}

# power_off MACHINE: at once, as a power cut.
power_off() {
	local pid
	pid=$(<"$CLUSTER/$1/pid") && rm "$CLUSTER/$1/pid" && kill -KILL "$pid"
	eventually 30 has_ended "$pid"
}

print_slurm_settings() {
	cat <<-END
		ClusterName=test
		SlurmctldHost=head
		SlurmUser=root
		StateSaveLocation=$CLUSTER/head/state
		SlurmctldLogFile=$CLUSTER/head/slurm.log
		SlurmdSpoolDir=$CLUSTER/%n/spool
		SlurmdLogFile=$CLUSTER/%n/slurm.log
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core_Memory
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		SlurmdParameters=config_overrides
		SlurmdTimeout=10
		ReturnToService=2
		MailProg=/bin/true
		NodeName=node[1-2] CPUs=2 RealMemory=2600
		PartitionName=all Nodes=node[1-2] Default=YES
		PartitionName=first Nodes=node1
		PartitionName=second Nodes=node2
		PartitionName=brief Nodes=node1 MaxTime=5
	END
}

nodes_are_idle() {
	[[ $(as_root_on head sinfo --noheader --partition all --format '%D %t') == '2 idle' ]]
}

# given_cluster stand-in|real: for setup_file. With "real", the nodes have the built image and a mock model.
given_cluster() {
	local name
	export SOURCE_ROOT=$AIBOX_ROOT CLUSTER USER_HOME SHARED
	CLUSTER=$(mktemp -d /var/tmp/aibox-cluster.XXXXXX) USER_HOME=$(getent passwd "$AIBOX_TEST_USER" | cut -d : -f 6) SHARED="$CLUSTER/it's shared"
	chmod 755 "$CLUSTER"
	umask 022
	if [[ $1 == stand-in ]]; then BATS_FILE_TMPDIR=$CLUSTER given_stand_in_install && AIBOX_ROOT=$CLUSTER/aibox; fi
	export CLUSTER_ROOT=$AIBOX_ROOT
	mkdir -p "$CLUSTER"/{etc,head/state,{head,node1,node2}/spool}
	install -d -o "$AIBOX_TEST_USER" -g "$AIBOX_TEST_USER" "$SHARED" "$CLUSTER"/{head,node1,node2}/home
	print_slurm_settings >"$CLUSTER/etc/slurm.conf"
	mungekey "--keyfile=$CLUSTER/etc/munge.key"
	ssh-keygen -q -t ed25519 -N '' -f "$CLUSTER/etc/host_key"
	printf '%s\n' "HostKey $CLUSTER/etc/host_key" "AuthorizedKeysFile \"$SHARED/key.pub\"" 'StrictModes no' 'UsePAM yes' >"$CLUSTER/etc/sshd_config"
	for name in head node1 node2; do power_on "$name"; done
	for name in node1 node2; do given_node "$name" "$1"; done
	on head 'given_box_config default "memory: $1" "cpus: 1" "job-folder: \"$SHARED/jobs\""
		ssh-keygen -q -t ed25519 -N "" -f ~/.ssh/id_ed25519 && cp ~/.ssh/id_ed25519.pub "$SHARED/key.pub"
		printf "%s\n" "StrictHostKeyChecking accept-new" "LogLevel error" >~/.ssh/config
		git config --global user.name "Test User" && git config --global user.email test@example.org
		git init -q -b main project && cd project && commit_file tracked first' "$([[ $1 == real ]] && echo 2G || echo 512M)"
	eventually 60 nodes_are_idle
}

# given_node NAME stand-in|real
given_node() {
	on "$1" given_machine_set_up
	[[ $2 == real ]] || return 0
	rm -r "$CLUSTER/$1/home"/{.local/share/aibox/images,.gitconfig}
	cp -al "$AIBOX_TEST_IMAGES" "$CLUSTER/$1/home/.local/share/aibox/images"
	on "$1" 'given_box_config default "providers.anthropic.upstream: http://127.0.0.1:8099"
		setsid --fork python3 "$0/tests/support/mock_model.py" --port 8099 --key sk-of-the-machine &>/dev/null'
}

# For setup, since each test starts by loading its own AIBOX_ROOT.
use_cluster() {
	AIBOX_ROOT=$CLUSTER_ROOT
}

remove_cluster() {
	local name
	for name in node1 node2 head; do [[ ! -s $CLUSTER/$name/pid ]] || power_off "$name"; done
	rm -rf -- "$CLUSTER"
}
