"""Reading and writing the files of SaTScan."""
