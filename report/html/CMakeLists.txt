causal_layer(USES report/json)
causal_embed_assets(report_html)
