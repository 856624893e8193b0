# promtool test rules weft.rules.test.yml
rule_files: [weft.rules.yml]
evaluation_interval: 1m

tests:
  - name: Weft itself
    interval: 1m
    input_series:
      - {series: 'up{job="weft",instance="monitor"}', values: 1 0 1 0 0 0 1x20}
      - {series: 'up{job="other",instance="elsewhere"}', values: 0x20}
      - {series: weft_database_up, values: 1 1 0 0 0 1x20}
      - {series: 'weft_fabric_stale{fabric="lab"}', values: 0 1 1 1 0x20}
      - {series: 'weft_senders_dropped_batches{program="weft-node"}', values: 7x4 9x20}
      - {series: 'weft_outlet_up{outlet="webhook1"}', values: 1 0x20}
    alert_rule_test:
      - {eval_time: 1m, alertname: WeftDown}
      - eval_time: 5m
        alertname: WeftDown
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: monitor}
            exp_annotations: {summary: weftd on monitor does not answer.}
      - eval_time: 4m
        alertname: WeftDatabaseDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "weftd cannot reach its database, so senders are spooling."}
      - {eval_time: 5m, alertname: WeftDatabaseDown}
      - eval_time: 3m
        alertname: WeftSweepsOverdue
        exp_alerts:
          - exp_labels: {severity: critical, fabric: lab}
            exp_annotations: {summary: No sweeps of lab arrive; check its weft-collector.}
      - {eval_time: 4m, alertname: WeftSendersDropping}
      - eval_time: 6m
        alertname: WeftSendersDropping
        exp_alerts:
          - exp_labels: {severity: warning, program: weft-node}
            exp_annotations: {summary: The spool of a weft-node is full; weft health says where.}
      - {eval_time: 10m, alertname: WeftOutletFailing}
      - eval_time: 11m
        alertname: WeftOutletFailing
        exp_alerts:
          - exp_labels: {severity: warning, outlet: webhook1}
            exp_annotations: {summary: weftd cannot deliver to webhook1; its log says why.}

  - name: Links
    interval: 1m
    input_series:
      - {series: 'weft_port_info{fabric="lab",guid="0xa",port="1",kind="switch",node="leaf",peer_node="n1"}', values: 1x60}
      - {series: 'weft_port_info{fabric="lab",guid="0xa",port="2",kind="switch",node="leaf",peer_node="n2"}', values: 1x60}
      - {series: 'weft_port_info{fabric="lab",guid="0xb",port="1",kind="adapter",node="n2",peer_node="leaf"}', values: 1x60}
      # Both counters of one port make one alert, and old errors make none.
      - {series: 'weft_port_symbol_errors_total{fabric="lab",guid="0xa",port="1"}', values: 0+10x60}
      - {series: 'weft_port_rcv_errors_total{fabric="lab",guid="0xa",port="1"}', values: 0+1x60}
      - {series: 'weft_port_symbol_errors_total{fabric="lab",guid="0xa",port="2"}', values: 5000x60}
      - {series: 'weft_port_link_downed_total{fabric="lab",guid="0xa",port="2"}', values: 0+1x4 4x60}
      - {series: 'weft_port_link_downed_total{fabric="lab",guid="0xb",port="1"}', values: 0+1x4 4x60}
      - {series: 'weft_incidents{fabric="lab",severity="critical"}', values: 0 2x5}
      - {series: 'weft_incidents{fabric="lab",severity="warning"}', values: 3x6}
    alert_rule_test:
      - {eval_time: 5m, alertname: FabricLinkErrors}
      - eval_time: 30m
        alertname: FabricLinkErrors
        exp_alerts:
          - exp_labels: {severity: warning, fabric: lab, guid: "0xa", port: "1", node: leaf, peer_node: n1}
            exp_annotations: {summary: leaf/1 receives errors from n1; run weft cables.}
      - eval_time: 5m
        alertname: FabricLinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, fabric: lab, guid: "0xa", port: "2", node: leaf, peer_node: n2}
            exp_annotations: {summary: The link from leaf/2 to n2 keeps going down.}
      - {eval_time: 30m, alertname: FabricLinkFlapping}
      - eval_time: 3m
        alertname: FabricCriticalIncident
        exp_alerts:
          - exp_labels: {severity: critical, fabric: lab}
            exp_annotations: {summary: "Critical incidents on lab: 2; run weft health."}

  - name: Jobs
    interval: 1m
    input_series:
      - {series: 'weft_job_info{fabric="lab",job_id="1",user="ada"}', values: 1x20}
      - {series: 'weft_job_info{fabric="lab",job_id="2",user="bob"}', values: 1x20}
      - {series: 'weft_job_watched_seconds_total{fabric="lab",job_id="1"}', values: 0+60x20}
      - {series: 'weft_job_watched_seconds_total{fabric="lab",job_id="2"}', values: 0+60x20}
      - {series: 'weft_job_lost_seconds_total{fabric="lab",job_id="1",cause="other_job"}', values: 0+15x20}
      - {series: 'weft_job_lost_seconds_total{fabric="lab",job_id="2",cause="own_pattern"}', values: 0+45x20}
      - {series: 'weft_job_xmit_bytes_total{fabric="lab",job_id="1",basis="measured"}', values: 0+600x20}
      - {series: 'weft_job_xmit_bytes_total{fabric="lab",job_id="1",basis="estimated"}', values: 0+60x20}
      - {series: 'weft_congestion_root_victim_jobs{fabric="lab",node="leaf",port="1",kind="incast"}', values: 3x20}
      - {series: 'weft_congestion_root_victim_jobs{fabric="lab",node="leaf",port="2",kind="incast"}', values: 1x20}
    promql_expr_test:
      - expr: fabric_job:weft_job_xmit_bytes:rate5m
        eval_time: 10m
        exp_samples:
          - {labels: 'fabric_job:weft_job_xmit_bytes:rate5m{fabric="lab",job_id="1"}', value: 11}
    alert_rule_test:
      - {eval_time: 9m, alertname: JobSlowedByNetwork}
      - eval_time: 15m
        alertname: JobSlowedByNetwork
        exp_alerts:
          - exp_labels: {severity: warning, fabric: lab, job_id: "1", user: ada}
            exp_annotations: {summary: Job 1 loses 25% to other jobs or a faulty link.}
      - eval_time: 15m
        alertname: FabricCongested
        exp_alerts:
          - exp_labels: {severity: warning, fabric: lab, node: leaf, port: "1", kind: incast}
            exp_annotations: {summary: leaf/1 (incast) slows 3 jobs; run weft top.}
