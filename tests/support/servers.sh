# shellcheck shell=bash
# A real sshd and a single-node Slurm, from unpacked packages and a configuration of our own.
# Source it after harness.sh, in a network namespace where loopback is the only interface.
SERVERS=$SCRATCH/servers
SERVER_PIDS=()
mkdir -m 755 "$SERVERS"

stop_servers() {
    kill "${SERVER_PIDS[@]}" 2>/dev/null
    wait
}

# wait_for WHAT COMMAND...
wait_for() {
    local deadline=$((SECONDS + 60))
    while [ $SECONDS -lt $deadline ]; do
        "${@:2}" >"$SERVERS/waiting.log" 2>&1 && return
        sleep 0.2
    done
    tail -n 20 "$SERVERS"/*.log >&2
    fail "$1 did not come up"
}

# start_sshd PACKAGES: `ssh -F $SSH_CONFIG far` then logs in. Under root the server runs as nobody,
# who cannot enter private folders, and so stands for a machine with other files.
start_sshd() {
    local home=$SERVERS/ssh user as_owner=()
    user=$(id -u)
    [ "$user" != 0 ] || { user=65534 && as_owner=(setpriv "--reuid=$user" "--regid=$user" --clear-groups); }
    mkdir -p "$home/tmp" "$home/lib"
    cp "$1/usr/sbin/sshd" "$home"
    cp "$1"/usr/lib/*/lib{wrap,nss_wrapper}.so* "$home/lib"
    ssh-keygen -q -t ed25519 -N '' -f "$home/host_key"
    ssh-keygen -q -t ed25519 -N '' -f "$SERVERS/user_key"
    echo "far:x:$user:$user::$home:/bin/sh" >"$home/passwd"
    echo "far:x:$user:" >"$home/group"
    echo "Welcome to the far end" >"$home/banner"
    cat >"$home/sshd_config" <<EOF
ListenAddress 127.0.0.1:2222
HostKey $home/host_key
AuthorizedKeysFile $SERVERS/user_key.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
Banner $home/banner
SetEnv TMPDIR=$home/tmp
EOF
    SSH_CONFIG=$SERVERS/ssh_config
    echo "[127.0.0.1]:2222 $(cat "$home/host_key.pub")" >"$SERVERS/known_hosts"
    cat >"$SSH_CONFIG" <<EOF
HostName 127.0.0.1
Port 2222
User far
IdentityFile $SERVERS/user_key
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile $SERVERS/known_hosts
BatchMode yes
EOF
    chown -R "$user" "$home"
    "${as_owner[@]}" env LD_LIBRARY_PATH="$home/lib" LD_PRELOAD=libnss_wrapper.so \
        NSS_WRAPPER_PASSWD="$home/passwd" NSS_WRAPPER_GROUP="$home/group" \
        "$home/sshd" -D -e -f "$home/sshd_config" 2>"$SERVERS/sshd.log" &
    SERVER_PIDS+=($!)
    wait_for sshd ssh -F "$SSH_CONFIG" far true
}

node_is_idle() { [ "$(sinfo -h -o %t)" = idle ]; }

# start_slurm PACKAGES: `srun` and its kin then work. The node has the feature `zen4`, and claims
# four CPUs so that several allocations fit.
start_slurm() {
    local home=$SERVERS/slurm plugins
    plugins=$(echo "$1"/usr/lib/*/slurm-wlm)
    mkdir -p "$home/state" "$home/spool"
    export SLURM_CONF=$home/slurm.conf PATH=$1/usr/bin:$PATH
    export LD_LIBRARY_PATH=$plugins:${plugins%/*}
    cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
PluginDir=$plugins
PlugStackConfig=$home/plugstack.conf
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 Features=zen4
PartitionName=all Nodes=localhost Default=YES State=UP
EOF
    "$1/usr/sbin/slurmctld-wlm" -D -c >"$SERVERS/slurmctld.log" 2>&1 &
    SERVER_PIDS+=($!)
    "$1/usr/sbin/slurmd-wlm" -D -N localhost -d "$1/usr/sbin/slurmstepd-wlm" \
        >"$SERVERS/slurmd.log" 2>&1 &
    SERVER_PIDS+=($!)
    wait_for Slurm node_is_idle
}
