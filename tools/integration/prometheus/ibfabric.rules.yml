# SPDX-License-Identifier: GPL-2.0
# Rules for the output of "ibfabric metrics". They need Prometheus 2.42.
#
# The alerts are the findings of "ibfabric check", and judge nothing themselves.
# Only "critical" is meant to page. Alerts about the fabric drop the instance
# label, so that two hosts watching it raise one alert.
groups:
  - name: ibfabric
    interval: 1m
    rules:
      # The first three are for a site's own rules; the alerts do not need them.
      # Both ends of every cable by name, to be joined on (instance, guid, port).
      - record: infiniband:port:info
        expr: |
          max without (switch, hca, uplink_lid) (
            label_replace(infiniband_switch_uplink_info, "name", "$1", "switch", "(?s)(.*)")
            or label_replace(infiniband_hca_uplink_info, "name", "$1", "hca", "(?s)(.*)")
          )

      # The ports of a lost switch and those cabled to it.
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

      # The counters that "ibfabric check" judges, while they move.
      - record: infiniband:port_errors:rate5m
        expr: |
          rate(label_replace(
            {__name__=~"infiniband_(switch|hca)_port_(symbol_error|link_error_recovery|receive_errors|transmit_discards|(local_link_integrity|excessive_buffer_overrun)_errors)_total"},
            "counter", "$2", "__name__", "infiniband_(switch|hca)_port_(.*)_total")[5m:1m]) > 0

      # Hosts and switches, from the counters of their ports or from --detail summary.
      # A host's bytes are counted by its leaves, which answer even when it is hung.
      - record: infiniband:host_transmit_bytes:rate5m
        expr: |
          sum without (guid, port) (
            (rate(infiniband_switch_port_receive_data_bytes_total[5m])
              < on (instance, guid, port) group_left () 2 * infiniband_switch_port_rate_bytes_per_second)
            * on (instance, guid, port) group_left (host) infiniband_port_info{host!=""})
          or avg_over_time(infiniband_host_transmit_bytes_per_second[5m])

      - record: infiniband:host_receive_bytes:rate5m
        expr: |
          sum without (guid, port) (
            (rate(infiniband_switch_port_transmit_data_bytes_total[5m])
              < on (instance, guid, port) group_left () 2 * infiniband_switch_port_rate_bytes_per_second)
            * on (instance, guid, port) group_left (host) infiniband_port_info{host!=""})
          or avg_over_time(infiniband_host_receive_bytes_per_second[5m])

      - record: infiniband:host_transmit_wait:rate5m
        expr: |
          sum without (guid, port) (
            rate(infiniband_hca_port_transmit_wait_total[5m])
            * on (instance, guid, port) group_left (host) infiniband_port_info{host!=""})
          or avg_over_time(infiniband_host_transmit_wait_per_second[5m])

      - record: infiniband:host_errors:rate5m
        expr: |
          sum without (guid, port, counter) (
            (infiniband:port_errors:rate5m and on (instance, guid) infiniband_hca_info)
            * on (instance, guid, port) group_left (host) infiniband_port_info{host!=""})
          or infiniband_host_errors_per_second
          or 0 * infiniband:host_transmit_bytes:rate5m

      - record: infiniband:switch_transmit_bytes:rate5m
        expr: |
          sum without (port) (
            (rate(infiniband_switch_port_transmit_data_bytes_total[5m])
              < on (instance, guid, port) group_left () 2 * infiniband_switch_port_rate_bytes_per_second)
            * on (instance, guid, port) group_left (name, tier, rail) infiniband_port_info)
          or avg_over_time(infiniband_switch_transmit_bytes_per_second[5m])

      - record: infiniband:switch_receive_bytes:rate5m
        expr: |
          sum without (port) (
            (rate(infiniband_switch_port_receive_data_bytes_total[5m])
              < on (instance, guid, port) group_left () 2 * infiniband_switch_port_rate_bytes_per_second)
            * on (instance, guid, port) group_left (name, tier, rail) infiniband_port_info)
          or avg_over_time(infiniband_switch_receive_bytes_per_second[5m])

      - record: infiniband:switch_transmit_wait:rate5m
        expr: |
          sum without (port) (
            rate(infiniband_switch_port_transmit_wait_total[5m])
            * on (instance, guid, port) group_left (name, tier, rail) infiniband_port_info)
          or avg_over_time(infiniband_switch_transmit_wait_per_second[5m])

      - record: infiniband:switch_errors:rate5m
        expr: |
          sum without (port, counter) (
            (infiniband:port_errors:rate5m and on (instance, guid) infiniband_switch_info)
            * on (instance, guid, port) group_left (name, tier, rail) infiniband_port_info)
          or infiniband_switch_errors_per_second
          or 0 * infiniband:switch_transmit_bytes:rate5m

      - alert: InfinibandSwitchLost
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="switch_lost"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: >-
            Switch {{ $labels.name }} is unreachable

      - alert: InfinibandNodeLost
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="node_lost", cause=""})
        for: 4m
        keep_firing_for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.name }} is unreachable{{ if $labels.uplink }}; it was on
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}
            {{- end }}

      - alert: InfinibandNodeSilent
        expr: |
          max without (instance, fabric, kind, cause) (
            infiniband_finding{kind="node_silent"}
            or infiniband_finding{kind="node_lost", cause="silent"}
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            No answer comes over the link of
            {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }}
            {{- if $labels.uplink }} to
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}
            {{- end }}, though it is up

      - alert: InfinibandDuplicateGuid
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="duplicate_guid"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            Two devices have one GUID, at {{ $labels.name }}{{ with $labels.port }}[{{ . }}]{{ end -}}
            {{ with $labels.panel }} (panel {{ . }}){{ end }}; run "ibfabric check"

      - alert: InfinibandLinkDown
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="link_down"})
        for: 4m
        keep_firing_for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }} -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}
            is down

      - alert: InfinibandLinkStuck
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="link_stuck"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }} -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}
            does not become active

      - alert: InfinibandLinkDegraded
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="link_degraded"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }} -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}
            runs below what both ends enable

      # Right for HDR100 and NDR200 adapters. A note's first item is no label, or that
      # host's reboot or silence would end the alert for all.
      - alert: InfinibandLinksAtHalfRate
        expr: >-
          max without (instance, fabric, guid, name, port, panel, uplink, uplink_port, uplink_panel, host)
          (infiniband_finding{kind="link_half_rate"})
        for: 5m
        labels: {severity: info}
        annotations:
          summary: >-
            Half of the enabled rate on {{ $value }} of the links to like adapters
            {{- $like := "" }}{{ range $k, $v := $labels }}{{ $like = printf "%s%s=%q," $like $k $v }}{{ end }}
            {{- range printf "topk(1, infiniband_finding{%s})" $like | query -}}
            , first on {{ .Labels.name }}[{{ .Labels.port }}]{{ with .Labels.panel }} (panel {{ . }}){{ end }} -
            {{ .Labels.uplink }}[{{ .Labels.uplink_port }}]{{ with .Labels.uplink_panel }} (panel {{ . }}){{ end }}
            {{- end }}

      # An upgrade in progress is no news.
      - alert: InfinibandMixedFirmware
        expr: max without (instance, fabric, guid, name, host) (infiniband_finding{kind="mixed_firmware"})
        for: 1h
        labels: {severity: info}
        annotations:
          summary: >-
            Other firmware than is usual for the board on {{ $value }} of the nodes
            {{- $like := "" }}{{ range $k, $v := $labels }}{{ $like = printf "%s%s=%q," $like $k $v }}{{ end }}
            {{- range printf "topk(1, infiniband_finding{%s})" $like | query -}}
            , first on {{ .Labels.name }}{{ end }}; run "ibfabric firmware"

      - alert: InfinibandLinkFlapping
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="link_flapping"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }} -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}
            is flapping

      - alert: InfinibandPortPhysicalErrors
        expr: |
          max without (instance, fabric, kind, cause) (
            infiniband_finding{kind="errors", cause="physical"})
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            Physical errors on
            {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }};
            check its cable to
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}

      - alert: InfinibandPortErrors
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="errors", cause=""})
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            Too many errors on
            {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }};
            check its cable to
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}

      - alert: InfinibandCounterSaturated
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="saturated"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            A counter of
            {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }}
            is full and hides new errors; clear it with perfquery -R

      - alert: InfinibandFabricTruncated
        expr: max without (kind) (infiniband_finding{kind="truncated"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} sees only part of {{ $labels.fabric }}; raise max_ports'

      # The port is no label: where queries are lost it changes, and the wait would start anew.
      - alert: InfinibandQueriesFailing
        expr: >-
          max without (port, panel)
          (infiniband_finding{kind=~"ports_unread|partial|counters_unreadable"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} gets no good answer{{ with $labels.name }} from {{ . }}{{ end }}
            {{- range printf "infiniband_finding{instance=%q,fabric=%q,kind=%q,guid=%q,port!=''}"
            $labels.instance $labels.fabric $labels.kind $labels.guid | query -}}
            , first at port {{ .Labels.port }}
            {{- with .Labels.panel }} (panel {{ . }}){{ end }}{{ end }}; run "ibfabric check" there

      # These three need readings, as ibfabric-cables.timer takes them.
      - alert: InfinibandCableBitErrors
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="cable_ber"})
        labels: {severity: warning}
        annotations:
          summary: >-
            The symbol BER is above its limit on
            {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }};
            run "ibfabric cable {{ $labels.guid }}:{{ $labels.port }}"

      - alert: InfinibandCableLight
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="cable_light"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Light is outside the module's limits on
            {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }};
            run "ibfabric cable {{ $labels.guid }}:{{ $labels.port }}"

      - alert: InfinibandCableHeat
        expr: max without (instance, fabric, kind) (infiniband_finding{kind="cable_heat"})
        labels: {severity: warning}
        annotations:
          summary: >-
            The temperature is outside the module's limits on
            {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }};
            run "ibfabric cable {{ $labels.guid }}:{{ $labels.port }}"

      # Every other finding of "ibfabric check". No silence of one host may hide no_sm.
      - alert: InfinibandCheckCritical
        expr: |
          max without (instance, fabric, guid, name, port, panel, uplink, uplink_port, uplink_panel, host) (
            infiniband_finding{kind="no_sm"}
          )
          or max without (instance, fabric) (
            infiniband_finding{severity="critical", kind!~"switch_lost|duplicate_guid|no_sm"}
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            The InfiniBand fabric has {{ $labels.kind }}
            {{- with $labels.name }} at {{ . }}{{ end }}{{ with $labels.port }}[{{ . }}]{{ end -}}
            {{ with $labels.panel }} (panel {{ . }}){{ end }}; run "ibfabric check"

      # Counters that are limited or unsent are the fault of this host, not of each port.
      - alert: InfinibandCheckWarning
        expr: |
          sum without (severity, guid, name, port, panel, uplink, uplink_port, uplink_panel, host) (
            infiniband_finding{kind=~"counters_(limited|unsent)"}
          )
          or sum without (severity) (
            infiniband_finding{severity=~"warning|unknown",
              kind!~"node_(lost|silent)|link_(down|stuck|degraded|flapping)|errors|saturated",
              kind!~"cable_(ber|light|heat)",
              kind!~"ports_unread|partial|counters_(unreadable|limited|unsent)",
              kind!~"truncated|offline|fabric_missing"}
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} reports {{ $labels.kind }}
            {{- with $labels.name }} at {{ . }}{{ end }}{{ with $labels.port }}[{{ . }}]{{ end -}}
            {{ with $labels.panel }} (panel {{ . }}){{ end }}; run "ibfabric check" there

      - alert: InfinibandLinkBounced
        expr: max without (instance) (infiniband_link_bounced)
        labels: {severity: info}
        annotations:
          summary: >-
            Link {{ $labels.name }}[{{ $labels.port }}]{{ with $labels.panel }} (panel {{ . }}){{ end }} -
            {{ $labels.uplink }}[{{ $labels.uplink_port }}]{{ with $labels.uplink_panel }} (panel {{ . }}){{ end }}
            went down and came back

      # After a reload, only the history knows of a fabric that is offline.
      - alert: InfinibandFabricOffline
        expr: |
          infiniband_fabric_status{status="offline"} == 1
          or infiniband_finding{kind="fabric_missing"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} has no working port on
            {{ or $labels.fabric "a fabric that it used to watch" }}

      # node_exporter serves an old file for ever.
      - alert: InfinibandMetricsStale
        expr: |
          time() - min without (collector) (infiniband_exporter_last_execution) > 900
          unless on (instance) infiniband_fabric_status{status="offline"} == 1
        labels: {severity: critical}
        annotations:
          summary: 'The InfiniBand metrics of {{ $labels.instance }} are over 15 minutes old'
