# SPDX-License-Identifier: GPL-2.0
# Rules for the output of "ibfabric metrics". They need Prometheus 2.42.
#
# Only "critical" is meant to page. Alerts about the fabric drop the instance
# label, so that two hosts watching it raise one alert.
groups:
  - name: ibfabric
    interval: 1m
    rules:
      # Both ends of every cable by name, to be joined on (instance, guid, port).
      - record: infiniband:port:info
        expr: |
          max without (switch, hca, uplink_lid) (
            label_replace(infiniband_switch_uplink_info, "name", "$1", "switch", "(?s)(.*)")
            or label_replace(infiniband_hca_uplink_info, "name", "$1", "hca", "(?s)(.*)")
          )

      # The ports of a lost switch and those cabled to it. What happens to them
      # is that switch's fault, so other alerts leave them out.
      - record: infiniband:port:switch_lost
        expr: |
          (infiniband:port:info and on (instance, guid) infiniband_node_reachable{type="switch"} == 0)
          or
          (infiniband:port:info and on (instance, uplink_guid) label_replace(
            infiniband_node_reachable{type="switch"} == 0, "uplink_guid", "$1", "guid", "(.*)"))

      # For each lost node, the best state of the ports cabled to it. A node that
      # is only hidden behind a lost switch has no such witness.
      - record: infiniband:node_lost:witness_state
        expr: |
          max without (uplink_guid) (label_replace(
            max without (guid, port, name, uplink, uplink_port, uplink_type) (
              (infiniband:port:info and on (instance, uplink_guid) label_replace(
                infiniband_node_reachable == 0, "uplink_guid", "$1", "guid", "(.*)"))
              * on (instance, guid, port) group_left () (infiniband_port_state > 0)
            ), "guid", "$1", "uplink_guid", "(.*)"))

      - record: infiniband:port_transmit_data_bytes:rate5m
        expr: |
          rate(infiniband_switch_port_transmit_data_bytes_total[5m])
          or rate(infiniband_hca_port_transmit_data_bytes_total[5m])

      # rate() takes a counter that steps back for reset, and its whole value for traffic.
      - record: infiniband:port_transmit_utilization:ratio5m
        expr: |
          rate(infiniband_switch_port_transmit_data_bytes_total[5m])
            / on (instance, guid, port) group_left () (infiniband_switch_port_rate_bytes_per_second > 0) < 2
          or
          rate(infiniband_hca_port_transmit_data_bytes_total[5m])
            / on (instance, guid) group_left () (infiniband_hca_rate_bytes_per_second > 0) < 2

      - alert: InfinibandSwitchLost
        expr: |
          max without (instance) (
            infiniband_node_reachable{type="switch"} == 0
            and on (instance, guid) infiniband:node_lost:witness_state
          )
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'Switch {{ $labels.name }} is unreachable'

      # A host that is off takes its link down, and is reported as that.
      - alert: InfinibandNodeSilent
        expr: |
          max without (instance) (
            infiniband_node_reachable{type!="switch"} == 0
            and on (instance, guid) infiniband:node_lost:witness_state > 1
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.name }} does not answer, though its link is up'

      - alert: InfinibandDuplicateGuid
        expr: max without (instance) (infiniband_node_conflict == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Another device answers with the GUID of {{ $labels.name }}'

      # A cable that has lost one of its planes is reported as degraded.
      - alert: InfinibandLinkDown
        expr: |
          max without (instance) (
            (infiniband_link_state == 1 unless infiniband_link_plane_lost
              unless on (instance, guid, port) infiniband:port:switch_lost)
            * on (instance, guid, port) group_left (name, uplink, uplink_port) infiniband:port:info
          )
        for: 4m
        keep_firing_for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}] -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}] is down

      - alert: InfinibandLinkStuck
        expr: |
          max without (instance) (
            (infiniband_link_state > 1 < 4 unless on (instance, guid) infiniband_node_reachable == 0)
            * on (instance, guid, port) group_left (name, uplink, uplink_port)
            (infiniband:port:info unless on (instance, uplink_guid) label_replace(
              infiniband_node_reachable == 0, "uplink_guid", "$1", "guid", "(.*)"))
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}] -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}] is up but not active;
            check the subnet manager

      - alert: InfinibandLinkDegraded
        expr: |
          max without (instance) (
            (infiniband_link_degraded > 0 unless infiniband_link_half_rate)
            * on (instance, guid, port) group_left (name, uplink, uplink_port) infiniband:port:info
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}] -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}] runs below what both ends enable

      # Right for HDR100 and NDR200 adapters, so one note for each switch.
      - alert: InfinibandLinksAtHalfRate
        expr: |
          max without (instance) (sum without (port) (
            infiniband_link_half_rate
            * on (instance, guid, port) group_left (name) infiniband:port:info
          ))
        for: 5m
        labels: {severity: info}
        annotations:
          summary: '{{ $value }} like adapters on {{ $labels.name }} run at half of what they enable'

      # Subtracting the minimum counts whole outages, where increase() extrapolates.
      - alert: InfinibandLinkBounced
        expr: |
          max without (instance) (
            (infiniband_link_down_total - min_over_time(infiniband_link_down_total[15m]) > 0
              and on (instance, guid, port) infiniband_link_state == 4
              unless on (instance, guid, port) max_over_time(infiniband:port:switch_lost[20m]))
            * on (instance, guid, port) group_left (name, uplink, uplink_port) infiniband:port:info
          )
        labels: {severity: info}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}] -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}] went down and came back

      - alert: InfinibandLinkFlapping
        expr: |
          max without (instance) (
            infiniband_link_flapping
            * on (instance, guid, port) group_left (name, uplink, uplink_port) infiniband:port:info
          )
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}] -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}] went down {{ $value }} times

      - alert: InfinibandPortPhysicalErrors
        expr: |
          max without (instance) (
            ((increase({__name__=~"infiniband_(switch|hca)_port_symbol_error_total"}[1h]) > 120
              or increase({__name__=~"infiniband_(switch|hca)_port_local_link_integrity_errors_total"}[1h]) > 0
              or increase({__name__=~"infiniband_(switch|hca)_port_excessive_buffer_overrun_errors_total"}[1h]) > 0)
              unless on (instance, guid, port) max_over_time(infiniband:port:switch_lost[65m]))
            * on (instance, guid, port) group_left (name, uplink, uplink_port) infiniband:port:info
          )
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            Physical errors on {{ $labels.name }}[{{ $labels.port }}]; check its cable to
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]

      - alert: InfinibandPortErrors
        expr: |
          max without (instance) (
            ((rate({__name__=~"infiniband_(switch|hca)_port_link_error_recovery_total"}[5m]) * 60 > 5
              or rate({__name__=~"infiniband_(switch|hca)_port_receive_errors_total"}[5m]) > 10
              or rate({__name__=~"infiniband_(switch|hca)_port_transmit_discards_total"}[5m]) > 100)
              unless on (instance, guid, port) max_over_time(infiniband:port:switch_lost[10m]))
            * on (instance, guid, port) group_left (name, uplink, uplink_port) infiniband:port:info
          )
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.name }}[{{ $labels.port }}] is recovering its link, or losing packets

      - alert: InfinibandCounterSaturated
        expr: |
          max without (instance) (
            infiniband_port_saturated{counter=~"symbol_error|link_error_recovery|link_downed|receive_errors|transmit_discards|local_link_integrity_errors|excessive_buffer_overrun_errors"}
            * on (instance, guid, port) group_left (name) infiniband:port:info
          )
        for: 5m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.counter }} of {{ $labels.name }}[{{ $labels.port }}] is full and hides
            new errors; clear it with perfquery -R

      - alert: InfinibandFabricOffline
        expr: infiniband_fabric_status{status="offline"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} has no working port on {{ $labels.fabric }}'

      - alert: InfinibandFabricTruncated
        expr: infiniband_fabric_status{status="truncated"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} sees only part of {{ $labels.fabric }}; raise max_ports'

      # Lost nodes and duplicate GUIDs are not among these, and have their own alerts.
      - alert: InfinibandFabricPartial
        expr: infiniband_fabric_unseen{kind!="best_rate_unknown"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} does not see all of {{ $labels.fabric }} ({{ $labels.kind }});
            run "ibfabric check" there

      # Counter queries to reachable nodes. Those that never left are not the devices' fault.
      - alert: InfinibandQueriesFailing
        expr: |
          sum without (collector) (
            infiniband_exporter_collect_errors{collector!="ibnetdiscover-runonce"}
            + infiniband_exporter_collect_timeouts
          ) > 0
          unless on (instance) infiniband_fabric_unseen{kind="counters_unsent"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Devices give {{ $labels.instance }} no good answer; run "ibfabric check" there'

      # node_exporter serves an old file for ever.
      - alert: InfinibandMetricsStale
        expr: |
          time() - min without (collector) (infiniband_exporter_last_execution) > 900
          unless on (instance) infiniband_fabric_status{status="offline"} == 1
        labels: {severity: critical}
        annotations:
          summary: 'The InfiniBand metrics of {{ $labels.instance }} are over 15 minutes old'
