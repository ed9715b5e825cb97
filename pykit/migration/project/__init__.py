"""A folder of scripts: estimating what will port, and porting them all."""
