services:
  yesand:
    build: .
    env_file: .env
    restart: unless-stopped
    stop_grace_period: 15s
    volumes:
      - data:/data

volumes:
  data:
