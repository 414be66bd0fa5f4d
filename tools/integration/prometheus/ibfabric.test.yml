# SPDX-License-Identifier: GPL-2.0
# promtool test rules ibfabric.test.yml
#
# Most cases list every alert that fires, so a second one for the same fault fails them.
# The fabric: spine[1] - leaf1[9], spine[2] - leaf2[9], leaf1[1] - gpu1[1].
rule_files: [ibfabric.rules.yml]
evaluation_interval: 1m

tests:
  - name: a dead spine pages once, from two monitors, and its return raises nothing
    interval: 1m
    input_series:
      - &spine_1
        series: infiniband_switch_uplink_info{instance="m1",guid="0xa",port="1",switch="spine",uplink="leaf1",uplink_guid="0x1",uplink_port="9"}
        values: 1+0x1000
      - &spine_2
        series: infiniband_switch_uplink_info{instance="m1",guid="0xa",port="2",switch="spine",uplink="leaf2",uplink_guid="0x2",uplink_port="9"}
        values: 1+0x1000
      - &leaf1_9
        series: infiniband_switch_uplink_info{instance="m1",guid="0x1",port="9",switch="leaf1",uplink="spine",uplink_guid="0xa",uplink_port="1"}
        values: 1+0x1000
      - &leaf2_9
        series: infiniband_switch_uplink_info{instance="m1",guid="0x2",port="9",switch="leaf2",uplink="spine",uplink_guid="0xa",uplink_port="2"}
        values: 1+0x1000
      - series: infiniband_switch_uplink_info{instance="m2",guid="0x2",port="9",switch="leaf2",uplink="spine",uplink_guid="0xa",uplink_port="2"}
        values: 1+0x120
      - {series: 'infiniband_node_reachable{instance="m1",guid="0xa",type="switch",name="spine"}', values: 1+0x4 0+0x29 1+0x85}
      - {series: 'infiniband_node_reachable{instance="m2",guid="0xa",type="switch",name="spine"}', values: 1+0x4 0+0x29 1+0x85}
      - {series: 'infiniband_port_state{instance="m1",guid="0x1",port="9"}', values: 4+0x4 1+0x29 4+0x85}
      - {series: 'infiniband_port_state{instance="m1",guid="0x2",port="9"}', values: 4+0x4 1+0x29 4+0x85}
      - {series: 'infiniband_port_state{instance="m2",guid="0x2",port="9"}', values: 4+0x4 1+0x29 4+0x85}
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="9"}', values: 4+0x4 1+0x29 4+0x85}
      - {series: 'infiniband_link_state{instance="m1",guid="0x2",port="9"}', values: 4+0x4 1+0x29 4+0x85}
      - {series: 'infiniband_link_down_total{instance="m1",guid="0x1",port="9"}', values: 0+0x4 1+0x115}
      - {series: 'infiniband_switch_port_symbol_error_total{instance="m1",guid="0x1",port="9"}', values: 0+0x4 65000+0x115}
      - {series: 'infiniband_switch_port_transmit_discards_total{instance="m1",guid="0x2",port="9"}', values: 0+0x4 65000+0x115}
    alert_rule_test:
      - eval_time: 10m
        alertname: InfinibandSwitchLost
        exp_alerts:
          - exp_labels: {severity: critical, guid: "0xa", type: switch, name: spine}
            exp_annotations: {summary: Switch spine is unreachable}
    promql_expr_test:
      - expr: &ever_fired count by (alertname) (max_over_time(ALERTS{alertstate="firing"}[2d]))
        eval_time: 2h
        exp_samples: [{labels: '{alertname="InfinibandSwitchLost"}', value: 1}]
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 36m
        exp_samples: []

  - name: a dead switch pages, and not what is hidden behind it
    interval: 1m
    input_series:
      - *spine_1
      - *spine_2
      - *leaf1_9
      - *leaf2_9
      - &leaf1_1
        series: infiniband_switch_uplink_info{instance="m1",guid="0x1",port="1",switch="leaf1",uplink="gpu1",uplink_guid="0xc",uplink_port="1"}
        values: 1+0x1000
      - &gpu1_1
        series: infiniband_hca_uplink_info{instance="m1",guid="0xc",port="1",hca="gpu1",uplink="leaf1",uplink_guid="0x1",uplink_port="1"}
        values: 1+0x1000
      - {series: 'infiniband_node_reachable{instance="m1",guid="0xa",type="switch",name="spine"}', values: 0+0x20}
      - {series: 'infiniband_node_reachable{instance="m1",guid="0x1",type="switch",name="leaf1"}', values: 0+0x20}
      - {series: 'infiniband_node_reachable{instance="m1",guid="0xc",type="ca",name="gpu1"}', values: 0+0x20}
      - {series: 'infiniband_port_state{instance="m1",guid="0x2",port="9"}', values: 1+0x20}
      - {series: 'infiniband_port_state{instance="m1",guid="0xa",port="1"}', values: 0+0x20}
      - {series: 'infiniband_port_state{instance="m1",guid="0x1",port="1"}', values: 0+0x20}
      - {series: 'infiniband_link_state{instance="m1",guid="0x2",port="9"}', values: 1+0x20}
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="1"}', values: 0+0x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS)
        eval_time: 20m
        exp_samples: [{labels: '{alertname="InfinibandSwitchLost",name="spine"}', value: 1}]

  - name: a pulled host cable warns after 4 minutes, and for 10 after its return
    interval: 1m
    input_series:
      - *leaf1_1
      - *gpu1_1
      - {series: 'infiniband_node_reachable{instance="m1",guid="0xc",type="ca",name="gpu1"}', values: 1 0+0x19 1+0x20}
      - {series: 'infiniband_port_state{instance="m1",guid="0x1",port="1"}', values: 4 1+0x19 4+0x20}
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="1"}', values: 4 1+0x19 4+0x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: InfinibandLinkDown}
      - eval_time: 5m
        alertname: InfinibandLinkDown
        exp_alerts: &link_down
          - exp_labels: {severity: warning, guid: "0x1", port: 1, name: leaf1, uplink: gpu1, uplink_port: 1}
            exp_annotations: {summary: "Link leaf1[1] - gpu1[1] is down"}
      - {eval_time: 30m, alertname: InfinibandLinkDown, exp_alerts: *link_down}
      - {eval_time: 32m, alertname: InfinibandLinkDown}
    promql_expr_test:
      - {expr: *ever_fired, eval_time: 40m, exp_samples: [{labels: '{alertname="InfinibandLinkDown"}', value: 1}]}

  - name: a lost plane is a degraded cable, and no link that is down
    interval: 1m
    input_series:
      - *leaf1_1
      - series: infiniband_switch_uplink_info{instance="m1",guid="0x2",port="1",switch="leaf2",uplink="gpu1",uplink_guid="0xc",uplink_port="2"}
        values: 1+0x10
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="1"}', values: 4+0x10}
      - {series: 'infiniband_link_degraded{instance="m1",guid="0x1",port="1"}', values: 1+0x10}
      - {series: 'infiniband_link_state{instance="m1",guid="0x2",port="1"}', values: 1+0x10}
      - {series: 'infiniband_link_plane_lost{instance="m1",guid="0x2",port="1"}', values: 1+0x10}
    promql_expr_test:
      - {expr: *ever_fired, eval_time: 10m, exp_samples: [{labels: '{alertname="InfinibandLinkDegraded"}', value: 1}]}

  - name: a host that hangs with its link in Init is one warning
    interval: 1m
    input_series:
      - *leaf1_1
      - *gpu1_1
      - {series: 'infiniband_node_reachable{instance="m1",guid="0xc",type="ca",name="gpu1"}', values: 0+0x10}
      - {series: 'infiniband_port_state{instance="m1",guid="0x1",port="1"}', values: 2+0x10}
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="1"}', values: 2+0x10}
      - {series: 'infiniband_exporter_collect_errors{instance="m1",collector="ibnetdiscover-runonce"}', values: 0+0x10}
      - {series: 'infiniband_exporter_collect_timeouts{instance="m1",collector="ibnetdiscover-runonce"}', values: 1+0x10}
    promql_expr_test:
      - {expr: *ever_fired, eval_time: 10m, exp_samples: [{labels: '{alertname="InfinibandNodeSilent"}', value: 1}]}

  - name: a hung host hides neither unread ports nor a dead PMA elsewhere
    interval: 1m
    input_series:
      - *leaf1_1
      - *gpu1_1
      - {series: 'infiniband_node_reachable{instance="m1",guid="0xc",type="ca",name="gpu1"}', values: 0+0x10}
      - {series: 'infiniband_port_state{instance="m1",guid="0x1",port="1"}', values: 4+0x10}
      - {series: 'infiniband_fabric_unseen{instance="m1",fabric="fabric0",kind="ports_unread"}', values: 1+0x10}
      - {series: 'infiniband_fabric_unseen{instance="m1",fabric="fabric0",kind="best_rate_unknown"}', values: 1+0x10}
      - {series: 'infiniband_exporter_collect_errors{instance="m1",collector="switch-runonce"}', values: 0+0x10}
      - {series: 'infiniband_exporter_collect_timeouts{instance="m1",collector="switch-runonce"}', values: 1+0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, kind) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="InfinibandNodeSilent"}', value: 1}
          - {labels: '{alertname="InfinibandFabricPartial",kind="ports_unread"}', value: 1}
          - {labels: '{alertname="InfinibandQueriesFailing"}', value: 1}

  - name: like adapters at half rate are one note, and another slow link still warns
    interval: 1m
    input_series:
      - *leaf1_1
      - *leaf1_9
      - series: infiniband_switch_uplink_info{instance="m1",guid="0x1",port="2",switch="leaf1",uplink="gpu2",uplink_guid="0xd",uplink_port="1"}
        values: 1+0x10
      - {series: 'infiniband_link_degraded{instance="m1",guid="0x1",port="1"}', values: 1+0x10}
      - {series: 'infiniband_link_degraded{instance="m1",guid="0x1",port="2"}', values: 1+0x10}
      - {series: 'infiniband_link_degraded{instance="m1",guid="0x1",port="9"}', values: 1+0x10}
      - {series: 'infiniband_link_half_rate{instance="m1",guid="0x1",port="1"}', values: 1+0x10}
      - {series: 'infiniband_link_half_rate{instance="m1",guid="0x1",port="2"}', values: 1+0x10}
    alert_rule_test:
      - eval_time: 6m
        alertname: InfinibandLinksAtHalfRate
        exp_alerts:
          - exp_labels: {severity: info, guid: "0x1", name: leaf1}
            exp_annotations: {summary: 2 like adapters on leaf1 run at half of what they enable}
    promql_expr_test:
      - expr: count by (alertname, port) (ALERTS{severity="warning"})
        eval_time: 6m
        exp_samples: [{labels: '{alertname="InfinibandLinkDegraded",port="9"}', value: 1}]

  - name: stuck, degraded, duplicate, saturated, truncated, failing
    interval: 1m
    input_series:
      - *leaf1_1
      - *leaf1_9
      - *gpu1_1
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="9"}', values: 2+0x10}
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="1"}', values: 4+0x10}
      - {series: 'infiniband_link_degraded{instance="m1",guid="0x1",port="9"}', values: 0+0x10}
      - {series: 'infiniband_link_degraded{instance="m1",guid="0x1",port="1"}', values: 2+0x10}
      - {series: 'infiniband_node_conflict{instance="m1",guid="0xc",name="gpu1"}', values: 1+0x10}
      - {series: 'infiniband_port_saturated{instance="m1",guid="0xc",port="1",counter="symbol_error"}', values: 1+0x10}
      - {series: 'infiniband_port_saturated{instance="m1",guid="0x1",port="1",counter="transmit_wait"}', values: 1+0x10}
      - {series: 'infiniband_fabric_status{instance="m1",fabric="fabric0",status="truncated"}', values: 1+0x10}
      - {series: 'infiniband_fabric_status{instance="m1",fabric="fabric0",status="offline"}', values: 0+0x10}
      - {series: 'infiniband_exporter_collect_errors{instance="m1",collector="hca-runonce"}', values: 1+0x10}
      - {series: 'infiniband_exporter_collect_timeouts{instance="m1",collector="hca-runonce"}', values: 0+0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, name, port) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="InfinibandLinkStuck",name="leaf1",port="9"}', value: 1}
          - {labels: '{alertname="InfinibandLinkDegraded",name="leaf1",port="1"}', value: 1}
          - {labels: '{alertname="InfinibandDuplicateGuid",name="gpu1"}', value: 1}
          - {labels: '{alertname="InfinibandCounterSaturated",name="gpu1",port="1"}', value: 1}
          - {labels: '{alertname="InfinibandFabricTruncated"}', value: 1}
          - {labels: '{alertname="InfinibandQueriesFailing"}', value: 1}

  - name: flapping is the verdict of the command, which knows of reboots; a reload is no outage
    interval: 1m
    input_series:
      - *leaf1_1
      - *leaf1_9
      - *leaf2_9
      - {series: 'infiniband_link_state{instance="m1",guid="0x1",port="1"}', values: 4+0x1000}
      - {series: 'infiniband_link_down_total{instance="m1",guid="0x1",port="1"}', values: 7+0x59 8+0x59 9+0x59 10+0x1300}
      - {series: 'infiniband_link_down_total{instance="m1",guid="0x1",port="9"}', values: 0+0x199 5+0x800}
      - {series: 'infiniband_link_down_total{instance="m1",guid="0x2",port="9"}', values: 9+0x99 0+0x1400}
      - {series: 'infiniband_link_flapping{instance="m1",guid="0x1",port="1"}', values: _x180 3+0x100}
    alert_rule_test:
      - {eval_time: 179m, alertname: InfinibandLinkFlapping}
      - eval_time: 180m
        alertname: InfinibandLinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, guid: "0x1", port: 1, name: leaf1, uplink: gpu1, uplink_port: 1}
            exp_annotations: {summary: "Link leaf1[1] - gpu1[1] went down 3 times"}
      - {eval_time: 1000m, alertname: InfinibandLinkFlapping}
    promql_expr_test:
      - {expr: *firing, eval_time: 61m, exp_samples: [{labels: '{alertname="InfinibandLinkBounced"}', value: 1}]}
      - {expr: *firing, eval_time: 101m, exp_samples: []}

  - name: errors alert above their thresholds, not below, and not on a reset
    interval: 1m
    input_series:
      - *spine_1
      - *spine_2
      - *leaf1_1
      - *leaf1_9
      - *leaf2_9
      - *gpu1_1
      - {series: 'infiniband_hca_port_symbol_error_total{instance="m1",guid="0xc",port="1"}', values: 0+3x70}
      - {series: 'infiniband_switch_port_symbol_error_total{instance="m1",guid="0x1",port="1"}', values: 0+1x70}
      - {series: 'infiniband_switch_port_symbol_error_total{instance="m1",guid="0x1",port="9"}', values: 900+0x40 0+0x30}
      - {series: 'infiniband_switch_port_local_link_integrity_errors_total{instance="m1",guid="0xa",port="1"}', values: 0+0x40 1+0x30}
      - {series: 'infiniband_switch_port_excessive_buffer_overrun_errors_total{instance="m1",guid="0xa",port="2"}', values: 0+0x40 1+0x30}
      - {series: 'infiniband_switch_port_link_error_recovery_total{instance="m1",guid="0xa",port="1"}', values: 0+6x70}
      - {series: 'infiniband_switch_port_receive_errors_total{instance="m1",guid="0xa",port="2"}', values: 0+660x70}
      - {series: 'infiniband_switch_port_transmit_discards_total{instance="m1",guid="0x2",port="9"}', values: 0+6060x70}
      - {series: 'infiniband_switch_port_link_error_recovery_total{instance="m1",guid="0x1",port="1"}', values: 0+4x70}
      - {series: 'infiniband_switch_port_receive_errors_total{instance="m1",guid="0x1",port="1"}', values: 0+540x70}
      - {series: 'infiniband_switch_port_transmit_discards_total{instance="m1",guid="0x1",port="1"}', values: 0+5940x70}
    promql_expr_test:
      - expr: count by (alertname, name, port) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="InfinibandPortPhysicalErrors",name="gpu1",port="1"}', value: 1}
          - {labels: '{alertname="InfinibandPortPhysicalErrors",name="spine",port="1"}', value: 1}
          - {labels: '{alertname="InfinibandPortPhysicalErrors",name="spine",port="2"}', value: 1}
          - {labels: '{alertname="InfinibandPortErrors",name="spine",port="1"}', value: 1}
          - {labels: '{alertname="InfinibandPortErrors",name="spine",port="2"}', value: 1}
          - {labels: '{alertname="InfinibandPortErrors",name="leaf2",port="9"}', value: 1}

  - name: an old file pages, and an offline monitor pages only as that
    interval: 1m
    input_series:
      - {series: 'infiniband_exporter_last_execution{instance="m1",collector="hca-runonce"}', values: 0+0x20}
      - {series: 'infiniband_exporter_last_execution{instance="m1",collector="switch-runonce"}', values: 0+0x20}
      - {series: 'infiniband_exporter_last_execution{instance="m2",collector="hca-runonce"}', values: 0+0x20}
      - {series: 'infiniband_exporter_last_execution{instance="m3",collector="hca-runonce"}', values: 0+60x20}
      - {series: 'infiniband_fabric_status{instance="m2",fabric="fabric0",status="offline"}', values: 1+0x20}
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
