"""What matters: the nodes worth observing, the findings that move a target or conflict, and the strong arrows."""
