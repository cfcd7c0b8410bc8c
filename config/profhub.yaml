# Settings of profhubd: profhubd --config profhub.yaml [--check-config]
#
# Every key is optional, and the values shown are the defaults.
# SIGHUP reloads all but socket, database, workers, memory_budget, limits.exports, the address and
# certificate of tcp, and fleet other than outbox_size and keep_sent. A bad file leaves the old
# settings in force.
# Sizes take KiB, MiB, GiB, KB, MB or GB. Durations take ms, s, m, h, d or w.

# The Unix socket, closed to other users unless `access` names any. By default $PROFHUB_SOCKET, else
# $XDG_RUNTIME_DIR/profhub.sock, else beside the default database.
# A relative path starts from this file's folder. --socket and --db override these two.
#socket: /run/profhub.sock

# The SQLite store, on a local disk. By default profhub/profhub.db under $XDG_DATA_HOME or
# ~/.local/share.
#database: /var/lib/profhub/profhub.db

# error, warning (also refused pushes), info, or debug (also every request).
log_level: info

# Who has which right on the Unix socket, beside root and the daemon's own user, who have all. Each
# is a list of users, group:GROUP or "*", by name or number. No right implies another.
access:
  push: []
  query: []
  # drop, expire, pin, snapshot delete, backup, verify and resend
  admin: []

# A second listener, off by default. Beyond loopback it needs both tokens and TLS.
#tcp:
#  listen: 0.0.0.0:7878
#  certificate: tls/fullchain.pem
#  key: tls/key.pem
#  tokens:
#    # The file holds one word of 16 characters or more. Without `profiles` it is for all.
#    - {file: tokens/collectors, rights: [push]}
#    - {file: tokens/frontend-ci, rights: [query], profiles: ["frontend*"]}

# Threads that parse fragments; as many again answer queries. By default one for each core, up
# to 16.
#workers: 4

# Memory for merged selections and name tables. The least recently used are dropped and read from
# the store again when needed. One selection that is larger than this is still answered.
memory_budget: 1GiB

limits:
  # One fragment as sent, and once decompressed. Beyond either: 413.
  # Its samples may take twice the second in memory. Past 32 MiB it may grow 200-fold at most.
  body: 256MiB
  decompressed: 1GiB
  # One function name, and the frames of a context or levels of inlining (at most 4096): 413.
  name: 64KiB
  depth: 1024
  # All bodies that are being received or waiting for their commit. Beyond it: 503 with
  # Retry-After. One profile may take half. A fragment that is alone is always let in.
  in_flight: 512MiB
  # Open connections on each listener; more get 503.
  connections: 2048
  # Combinations of profile, build and workload in the store; a push to another gets 413.
  series: 10000
  # Exports that run at once; more wait their turn.
  exports: 2
  # A connection that neither sends nor reads for this long is closed, and a body that
  # grows by less than 64 KiB in this time is refused.
  idle_time: 60s

# A push is durable once its delta is in the journal. Folding later adds deltas to the rows of
# their contexts. These settings trade speed for space, and never change an answer.
journal:
  # Fold when no push has come for this long,
  fold_after: 2s
  # or between pushes: once a minute, and when this much is waiting.
  max_unfolded: 256MiB
  # Folded deltas to keep, from which cached selections catch up without being read anew.
  keep: 32MiB

# What becomes of old samples. Ages run from the end of a window, in the time of collection.
history:
  # The hours of a day become one window once the day is this old.
  roll_up_after: 7d
  # Windows this old are removed, as in 90d, and a push that old is refused. Snapshots stay. A removal
  # of much at once waits for `profhub expire`.
  retention: off
  # An idempotency key lasts as long as its samples. To save space, a duration such as 30d forgets it
  # that long after its last use; its file then counts again if it is pushed again.
  keys: off
  # How often to look for such work, and to give free space back to the file system.
  check_every: 1m

# Several daemons around NATS JetStream; see docs/fleet.md.
fleet:
  # forward, aggregate or none
  role: none
  # As nats://HOST:PORT or tls://HOST:PORT.
  servers: []
  # This daemon's name, by default the host's. No two aggregators may share one.
  #name: host-17

  # To forward: how long to merge before sending; how much may wait before pushes get 503; and how
  # long what was sent is kept, so that it can be sent again.
  interval: 10s
  outbox_size: 1GiB
  keep_sent: 1d

  # To aggregate: shell patterns for the profiles that this daemon owns.
  profiles: ["*"]

  # The stream. Its size and number of replicas count only if this daemon creates it.
  stream: PROFHUB
  stream_size: 1GiB
  replicas: 1

  # What the broker asks for: a user and password, a token, or a .creds file.
  #user: profhub
  #password_file: nats/password
  #token_file: nats/token
  #credentials_file: nats/profhub.creds
  # TLS: who signed the broker's certificate, if the system does not know them; and this daemon's own.
  #ca: nats/ca.pem
  #certificate: nats/certificate.pem
  #key: nats/key.pem
