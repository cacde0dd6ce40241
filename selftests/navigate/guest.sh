# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# Sets up what docs/navigate.md records, runs its commands, and captures the workload.
set -e
insmod /tracetool.ko
sqlite3 shop.db 'create table orders(id integer primary key, total);
	insert into orders select value, value from generate_series(1, 2000)'
cat >requests <<'END'
#!/bin/sh
redis-cli -s redis.sock -r 1500 get key:1 >/dev/null
redis-cli -s redis.sock keys '*7*' >/dev/null
redis-cli -s redis.sock -r 1499 get key:1 >/dev/null
END
chmod +x requests
redis-server --port 0 --unixsocket redis.sock --save '' --daemonize yes --pidfile "$PWD/redis.pid" \
	--enable-debug-command yes
until [ -S redis.sock ] && [ -s redis.pid ]; do sleep 0.1; done
redis-cli -s redis.sock debug populate 1000
# One of them captures a crash, and so has its status.
sh record || :
tracetool capture -o fast.ttr -- ./workload fast
tracetool capture -o again.ttr --timestamps --cycles --return-stack -- ./workload fast
tracetool capture -o slow.ttr --timestamps -- ./workload slow
tracetool capture -o kernel.ttr --kernel -- ./workload slow
tracetool capture -o rebuilt.ttr -- ./rebuilt slow
tracetool capture -o timed.ttr --timestamps -- ./workload timed >/out/times
tracetool capture -o waits.ttr --timestamps -- ./waiter >/out/waits.holder
tracetool capture -o kernel-waits.ttr --timestamps --kernel -- ./waiter >/out/kernel-waits.holder
tracetool capture -o trigger.ttr --trigger 'wait_for_mutex>50ms' -- ./waiter >/out/trigger.holder
tracetool sample -o samples.ttr -g -e cpu-clock -c 100000 -- ./workload slow
cp ./*.ttr /out
