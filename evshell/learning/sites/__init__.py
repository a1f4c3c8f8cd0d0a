"""Rules from GIS layers and known sites, where no place is known to lack one."""
