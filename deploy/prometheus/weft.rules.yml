# Rules on Weft's /metrics. The scrape job must be named `weft`. The rules on errors need
# detail=full, and those on ports at least detail=traffic.
groups:
  - name: weft-records
    rules:
      - record: fabric_job:weft_job_xmit_bytes:rate5m
        expr: sum without (basis) (rate(weft_job_xmit_bytes_total[5m]))
      - record: fabric_job_cause:weft_job_slowdown:ratio_rate5m
        expr: >
          rate(weft_job_lost_seconds_total[5m])
          / ignoring (cause) group_left () (rate(weft_job_watched_seconds_total[5m]) > 0)

  - name: weft-itself
    rules:
      - alert: WeftDown
        expr: up{job="weft"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "weftd on {{ $labels.instance }} does not answer."
      - alert: WeftDatabaseDown
        expr: weft_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "weftd cannot reach its database, so senders are spooling."
      - alert: WeftSweepsOverdue
        expr: weft_fabric_stale == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No sweeps of {{ $labels.fabric }} arrive; check its weft-collector."
      - alert: WeftSendersDropping
        expr: delta(weft_senders_dropped_batches[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The spool of a {{ $labels.program }} is full; weft health says where."
      - alert: WeftOutletFailing
        expr: weft_outlet_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "weftd cannot deliver to {{ $labels.outlet }}; its log says why."

  - name: weft-fabric
    rules:
      - alert: FabricCriticalIncident
        expr: weft_incidents{severity="critical"} > 0
        for: 1m
        annotations:
          summary: "Critical incidents on {{ $labels.fabric }}: {{ $value }}; run weft health."
      - alert: FabricLinkErrors
        expr: >
          (increase(weft_port_symbol_errors_total[1h]) > 120 or increase(weft_port_rcv_errors_total[1h]) > 10)
          * on (instance, fabric, guid, port) group_left (node, peer_node) weft_port_info
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }}/{{ $labels.port }} receives errors from {{ $labels.peer_node }}; run weft cables."
      - alert: FabricLinkFlapping
        expr: >
          (increase(weft_port_link_downed_total[15m]) >= 3)
          * on (instance, fabric, guid, port) group_left (node, peer_node) weft_port_info{kind="switch"}
        labels: {severity: warning}
        annotations:
          summary: "The link from {{ $labels.node }}/{{ $labels.port }} to {{ $labels.peer_node }} keeps going down."
      - alert: FabricCongested
        expr: weft_congestion_root_victim_jobs >= 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }}/{{ $labels.port }} ({{ $labels.kind }}) slows {{ $value }} jobs; run weft top."
      - alert: JobSlowedByNetwork
        expr: >
          (sum without (cause) (fabric_job_cause:weft_job_slowdown:ratio_rate5m{cause=~"other_job|faulty_link"}) > 0.2)
          * on (instance, fabric, cluster, job_id, attempt) group_left (user) weft_job_info
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.job_id }} loses {{ $value | humanizePercentage }} to other jobs or a faulty link."
