"""From samples and what is known of the EOS to a model's answer."""
