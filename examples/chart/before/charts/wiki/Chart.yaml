apiVersion: v2
name: wiki
version: 1.4.0
