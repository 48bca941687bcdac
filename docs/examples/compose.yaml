# docker compose run --rm steward setup
# docker compose up -d
name: steward

services:
  steward:
    build: ../.. # the clone
    image: steward
    container_name: steward
    restart: unless-stopped
    volumes:
      - steward:/var/lib/steward
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The sandbox does not limit what commands use.
    mem_limit: 2g
    pids_limit: 1024
    logging:
      driver: local # which rotates

volumes:
  steward:
    name: steward
