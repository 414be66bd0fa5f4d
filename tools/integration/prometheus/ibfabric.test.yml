# SPDX-License-Identifier: GPL-2.0
# promtool test rules ibfabric.test.yml
#
# Most cases list every alert that fires, so a second one for the same fault fails them.
# tests/tool/test_every_alert.py runs the rules on what the command prints.
rule_files: [ibfabric.rules.yml]
evaluation_interval: 1m

tests:
  - name: a dead spine pages once, from two monitors, and its return raises nothing
    interval: 1m
    input_series:
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="switch_lost",severity="critical",guid="0xa",name="spine"}', values: _x5 3+0x29 stale}
      - {series: 'infiniband_finding{instance="m2",fabric="fabric1",kind="switch_lost",severity="critical",guid="0xa",name="spine"}', values: _x5 3+0x29 stale}
    alert_rule_test:
      - eval_time: 10m
        alertname: InfinibandSwitchLost
        exp_alerts:
          - exp_labels: {severity: critical, guid: "0xa", name: spine}
            exp_annotations: {summary: Switch spine is unreachable}
    promql_expr_test:
      - expr: &ever_fired count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[2d]))
        eval_time: 2h
        exp_samples: [{labels: '{alertname="InfinibandSwitchLost"}', value: 1}]
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 36m
        exp_samples: []

  - name: a lost host and a link that is down warn after 4 minutes, and for 10 after their return
    interval: 1m
    input_series:
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="node_lost",severity="warning",guid="0xc",name="gpu1",port="1",uplink="leaf1",uplink_port="1"}', values: _ 1+0x19 stale}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="link_down",severity="warning",guid="0x1",name="leaf1",port="9",uplink="spine",uplink_port="1"}', values: _ 1+0x19 stale}
    alert_rule_test:
      - eval_time: 5m
        alertname: InfinibandNodeLost
        exp_alerts:
          - exp_labels: {severity: warning, guid: "0xc", name: gpu1, port: 1, uplink: leaf1, uplink_port: 1}
            exp_annotations: {summary: "gpu1 is unreachable; it was on leaf1[1]"}
      - eval_time: 5m
        alertname: InfinibandLinkDown
        exp_alerts:
          - exp_labels: {severity: warning, guid: "0x1", name: leaf1, port: 9, uplink: spine, uplink_port: 1}
            exp_annotations: {summary: "Link leaf1[9] - spine[1] is down"}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="InfinibandNodeLost"}', value: 1}
          - {labels: '{alertname="InfinibandLinkDown"}', value: 1}
      - {expr: *firing, eval_time: 32m, exp_samples: []}

  - name: every finding but a note is in exactly one alert
    interval: 1m
    input_series:
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="link_stuck",severity="warning",guid="0x1",name="leaf1",port="1",uplink="gpu1",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="link_degraded",severity="warning",guid="0x1",name="leaf1",port="2",uplink="gpu2",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="link_flapping",severity="warning",guid="0x1",name="leaf1",port="3",uplink="gpu3",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="errors",severity="warning",guid="0x1",name="leaf1",port="4",uplink="gpu4",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="saturated",severity="warning",guid="0x1",name="leaf1",port="5",uplink="gpu5",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="saturated",severity="warning",guid="0x1",name="leaf1",port="6",uplink="gpu6",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="duplicate_lid",severity="critical",guid="0x1",name="leaf1",port="7",uplink="gpu7",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="errors",severity="warning",guid="0x1",name="leaf1",port="9",uplink="gpu9",uplink_port="1",cause="physical"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="node_silent",severity="warning",guid="0x1",name="leaf1",port="10"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="duplicate_guid",severity="critical",guid="0x1",name="leaf1",port="11"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="cable_ber",severity="warning",guid="0x1",name="leaf1",port="12",uplink="gpu12",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="cable_light",severity="warning",guid="0x1",name="leaf1",port="13",uplink="gpu13",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="cable_heat",severity="warning",guid="0x1",name="leaf1",port="14",uplink="gpu14",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="ports_unread",severity="warning",guid="0x2",name="leaf2",port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="ports_unread",severity="warning",guid="0x3",name="leaf3",port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="truncated",severity="warning"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",kind="fabric_missing",severity="unknown"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="starting",severity="unknown"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="link_half_rate",severity="note",guid="0x1",name="leaf1",port="15",uplink="gpu15",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m1",fabric="fabric0",kind="link_limited",severity="note",guid="0x1",name="leaf1",port="16",uplink="gpu16",uplink_port="1"}', values: 1+0x10}
      - {series: 'infiniband_finding{instance="m2",fabric="fabric0",kind="duplicate_lid",severity="critical",guid="0x1",name="leaf1",port="7",uplink="gpu7",uplink_port="1"}', values: 1+0x10}
    promql_expr_test:
      - expr: count by (alertname, severity, kind, port) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="InfinibandLinkStuck",severity="warning",port="1"}', value: 1}
          - {labels: '{alertname="InfinibandLinkDegraded",severity="warning",port="2"}', value: 1}
          - {labels: '{alertname="InfinibandLinkFlapping",severity="warning",port="3"}', value: 1}
          - {labels: '{alertname="InfinibandPortErrors",severity="warning",port="4"}', value: 1}
          - {labels: '{alertname="InfinibandCounterSaturated",severity="warning",port="5"}', value: 1}
          - {labels: '{alertname="InfinibandCounterSaturated",severity="warning",port="6"}', value: 1}
          - {labels: '{alertname="InfinibandPortPhysicalErrors",severity="warning",port="9"}', value: 1}
          - {labels: '{alertname="InfinibandNodeSilent",severity="warning",port="10"}', value: 1}
          - {labels: '{alertname="InfinibandDuplicateGuid",severity="critical",port="11"}', value: 1}
          - {labels: '{alertname="InfinibandCableBitErrors",severity="warning",port="12"}', value: 1}
          - {labels: '{alertname="InfinibandCableLight",severity="warning",port="13"}', value: 1}
          - {labels: '{alertname="InfinibandCableHeat",severity="warning",port="14"}', value: 1}
          - {labels: '{alertname="InfinibandQueriesFailing",severity="warning",kind="ports_unread"}', value: 2}
          - {labels: '{alertname="InfinibandFabricTruncated",severity="warning"}', value: 1}
          - {labels: '{alertname="InfinibandFabricOffline",severity="critical",kind="fabric_missing"}', value: 1}
          - {labels: '{alertname="InfinibandCheckWarning",severity="warning",kind="starting"}', value: 1}
          - {labels: '{alertname="InfinibandCheckCritical",severity="critical",kind="duplicate_lid",port="7"}', value: 1}
          - {labels: '{alertname="InfinibandLinksAtHalfRate",severity="info",kind="link_half_rate"}', value: 1}

  - name: mixed firmware is told after an hour, though its first node changes, and names one of its own site
    interval: 1m
    input_series:
      - {series: 'infiniband_finding{site="a",instance="m1",kind="mixed_firmware",severity="note",guid="0x1",name="gpu1",host="gpu1"}', values: 3+0x29 stale}
      - {series: 'infiniband_finding{site="a",instance="m1",kind="mixed_firmware",severity="note",guid="0x2",name="gpu2",host="gpu2"}', values: _x30 2+0x40}
      - {series: 'infiniband_finding{site="b",instance="m2",kind="mixed_firmware",severity="note",guid="0x3",name="gpu3",host="gpu3"}', values: _x30 9+0x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 55m, exp_samples: []}
    alert_rule_test:
      - alertname: InfinibandMixedFirmware
        eval_time: 65m
        exp_alerts:
          - exp_labels: {site: a, kind: mixed_firmware, severity: info}
            exp_annotations:
              summary: Other firmware than is usual for the board on 2 of the nodes, first on gpu2; run "ibfabric firmware"

  - name: a link that came back is told once, from two monitors
    interval: 1m
    input_series:
      - {series: 'infiniband_link_bounced{instance="m1",guid="0x1",name="leaf1",port="9"}', values: _x59 1+0x14 stale}
      - {series: 'infiniband_link_bounced{instance="m2",guid="0x1",name="leaf1",port="9"}', values: _x59 1+0x14 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 61m, exp_samples: [{labels: '{alertname="InfinibandLinkBounced"}', value: 1}]}
      - {expr: *firing, eval_time: 76m, exp_samples: []}

  - name: an old file pages, and an offline monitor pages only as that
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_last_execution{instance="m1",collector="hca-runonce"}', values: 0+0x20}
      - {series: 'infiniband_exporter_last_execution{instance="m1",collector="switch-runonce"}', values: 0+0x20}
      - {series: 'infiniband_exporter_last_execution{instance="m2",collector="hca-runonce"}', values: 0+0x20}
      - {series: 'infiniband_exporter_last_execution{instance="m3",collector="hca-runonce"}', values: 0+60x20}
      - {series: 'infiniband_fabric_status{instance="m2",fabric="fabric0",status="offline"}', values: 1+0x20}
      - {series: 'infiniband_finding{instance="m2",fabric="fabric0",kind="offline",severity="unknown"}', values: 1+0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="InfinibandFabricOffline"}', value: 1}]}
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="InfinibandMetricsStale",instance="m1"}', value: 1}
          - {labels: '{alertname="InfinibandFabricOffline",instance="m2"}', value: 1}

  - name: a counter that steps back by one gives no utilization
    interval: 1m
    input_series:
      - {series: 'infiniband_switch_port_transmit_data_bytes_total{instance="m1",guid="0x1",port="1"}', values: 900000000000000+0x8 899999999999999+0x1}
      - {series: 'infiniband_switch_port_rate_bytes_per_second{instance="m1",guid="0x1",port="1"}', values: 12500000000+0x10}
    promql_expr_test:
      - {expr: count(infiniband:port_transmit_utilization:ratio5m), eval_time: 8m, exp_samples: [{labels: '{}', value: 1}]}
      - {expr: infiniband:port_transmit_utilization:ratio5m, eval_time: 10m, exp_samples: []}

  - name: utilization is a share of the data rate, and absent on a down link
    interval: 1m
    input_series:
      - {series: 'infiniband_switch_port_transmit_data_bytes_total{instance="m1",guid="0x1",port="1"}', values: 0+375000000000x10}
      - {series: 'infiniband_switch_port_rate_bytes_per_second{instance="m1",guid="0x1",port="1"}', values: 12500000000+0x10}
      - {series: 'infiniband_switch_port_transmit_data_bytes_total{instance="m1",guid="0x1",port="2"}', values: 0+0x10}
      - {series: 'infiniband_switch_port_rate_bytes_per_second{instance="m1",guid="0x1",port="2"}', values: 0+0x10}
      - {series: 'infiniband_hca_port_transmit_data_bytes_total{instance="m1",guid="0xc",port="1"}', values: 0+187500000000x10}
      - {series: 'infiniband_hca_rate_bytes_per_second{instance="m1",guid="0xc"}', values: 12500000000+0x10}
    promql_expr_test:
      - expr: round(infiniband:port_transmit_utilization:ratio5m * 100)
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="m1",guid="0x1",port="1"}', value: 50}
          - {labels: '{instance="m1",guid="0xc",port="1"}', value: 25}
      - expr: round(sum(infiniband:port_transmit_data_bytes:rate5m))
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 9375000000}]
