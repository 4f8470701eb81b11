causal_layer(USES wallclock/recording experiments/live report/text report/csv checkup commands/options)
